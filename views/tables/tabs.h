#pragma once

#include <QWidget>

#include <array>
#include <functional>
#include <vector>

#include "timeline/table/report.h"
#include "views/session/session.h"

namespace warpline {

inline constexpr std::string_view kSummaryTab = "summary";
inline constexpr std::string_view kPathTab = "path";
inline constexpr std::string_view kCompareTab = "compare";
inline constexpr std::string_view kKernelsTab = "kernels";
inline constexpr std::string_view kCountersTab = "counters";
inline constexpr std::string_view kWhatIfTab = "what-if";
inline constexpr std::string_view kDiagnosticsTab = "diagnostics";

/// One tab of the tables panel: a report's, or one of the few that are more than a table.
struct TabInfo {
  /// Commands and settings know the tab by this.
  std::string_view id;
  std::string_view title;
  std::string_view keys;
  std::function<QWidget*(Session&)> makePage;
  TabGroup group = TabGroup::Limits;
  /// Null for a tab that all traces have. Each group has such a tab.
  std::function<bool(const Session&)> isOffered;
  /// How to get a trace that fills it.
  std::string_view howToGet;
  bool hasFilter = false;
  bool hasGroupBy = false;
  std::span<const ReportGrouping> groupings;

  [[nodiscard]] bool isOfferedIn(const Session& session) const { return !isOffered || isOffered(session); }
};

/// In the order of TabGroup.
inline constexpr auto kTabGroupTitles = std::to_array<std::string_view>(
    {"What limits this run?", "What would a fix gain?", "Why is a kernel slow?", "Where is it in my code?", "More"});

/// From left to right.
[[nodiscard]] const std::vector<TabInfo>& allTabs();

}  // namespace warpline
