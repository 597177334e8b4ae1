#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "timeline/table/report_request.h"
#include "timeline/table/table_writer.h"

namespace warpline {

using Tabulate = TablePtr (*)(const ReportRequest& request, const Job& job);

/// `--NAME VALUE` on the command line. The report finds the value in ReportRequest::options.
struct ReportOption {
  std::string_view name;
  std::string_view valueName;
  std::string_view help;
  /// It may be given several times, and its values then stand on one line each.
  bool isRepeatable = false;
};

/// A report with this option gets a Group by menu in the window, which lists the fields of kernels.
inline constexpr std::string_view kGroupByOption = "group-by";

/// Another table that a tab offers in its Group by menu.
struct ReportGrouping {
  std::string_view key;
  std::string_view title;
  Tabulate tabulate;
  /// For a grouping that only some traces can fill.
  bool (*isOffered)(const TraceSet& traces) = nullptr;
};

/// For ReportTab::isOffered.
template <RowKind Kind>
[[nodiscard]] bool hasEventsOn(const TraceSet& traces) {
  return std::ranges::any_of(traces.members(), [](const OpenTrace& open) {
    return std::ranges::any_of(open.trace->rows(), [](const Row& row) { return row.kind == Kind && row.events > 0; });
  });
}

[[nodiscard]] inline bool hasKernels(const TraceSet& traces) {
  return std::ranges::any_of(traces.members(), [](const OpenTrace& open) { return !open.trace->kernels().empty(); });
}

/// How the window shows a report.
struct ReportTab {
  /// Settings and commands know the tab by this.
  std::string_view id;
  std::string_view title;
  /// Its shortcut.
  std::string_view keys;
  /// What to say if the whole trace gives no rows, and the table has no note.
  std::string_view whenEmpty;
  /// The key of the column to sort by at first, from the largest down; or empty.
  std::string_view sortKey;
  /// In place of the report's own table, such as a tree of it.
  Tabulate tabulate = nullptr;
  /// Gives the same leading rows at once, to show while `tabulate` works.
  Tabulate preview = nullptr;
  /// For a tab that only some traces have.
  bool (*isOffered)(const TraceSet& traces) = nullptr;
  /// It has a column of names to filter by.
  bool hasFilter = true;
  /// The first stands for the tab's own table, and has no key or function.
  std::vector<ReportGrouping> groupings;
};

/// One table that users can ask for. Its subcommand, its tab, its command in the window and its SQL table all follow
/// from this. To add one, write a function that returns it, and list that in timeline/analysis/reports.cpp.
struct Report {
  std::string_view command;
  /// Where reports share a command, the value of `--by` that chooses this one. The first is the default.
  std::string_view by;
  /// One line for `--help`; that of a command's first report describes the command.
  std::string_view summary;
  Tabulate tabulate;
  std::vector<ReportOption> options;
  std::optional<ReportTab> tab;
  /// It judges the run, and so leaves out start-up and warm-up by default. Other reports give totals.
  bool isJudgment = false;
  /// For a report whose table has one row: that row with all that belongs to it, which the command line prints.
  Document (*describe)(const ReportRequest& request, const Job& job) = nullptr;
  /// It compares two runs, so SQL does not have it.
  bool isComparison = false;

  /// "steps", "stats_by_kernel".
  [[nodiscard]] std::string sqlName() const {
    return std::string(command) + (by.empty() ? "" : "_by_") + std::string(by);
  }
};

}  // namespace warpline
