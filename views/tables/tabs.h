#pragma once

#include <QWidget>

#include <array>
#include <functional>
#include <vector>

#include "timeline/table/report.h"
#include "views/session/session.h"

namespace warpline {

inline constexpr std::string_view kFindingsTab = "summary";
inline constexpr std::string_view kPathTab = "path";
inline constexpr std::string_view kCompareTab = "compare";
inline constexpr std::string_view kKernelsTab = "kernels";
inline constexpr std::string_view kSnapshotTab = "snapshot";
inline constexpr std::string_view kWhatIfTab = "what-if";
inline constexpr std::string_view kDiagnosticsTab = "diagnostics";

/// One tab of the tables panel: a report's, or one of the few that are more than a table.
struct TabInfo {
  /// Commands and settings know the tab by this.
  std::string_view id;
  std::string_view title;
  std::string_view keys;
  std::function<QWidget*(Session&)> makePage;
  /// Null for a tab that all traces have.
  std::function<bool(const Session&)> isOffered;
  bool hasFilter = false;
  bool hasGroupBy = false;
  std::span<const ReportGrouping> groupings;

  [[nodiscard]] bool isOfferedIn(const Session& session) const { return !isOffered || isOffered(session); }
};

/// From left to right.
[[nodiscard]] const std::vector<TabInfo>& allTabs();

/// The groupings of a tab that the traces can fill.
[[nodiscard]] std::vector<ReportGrouping> offeredGroupings(std::span<const ReportGrouping> groupings,
                                                           const TraceSet& traces);

}  // namespace warpline
