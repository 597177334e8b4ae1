#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/analysis/replay/critical_path.h"
#include "timeline/analysis/replay/verdict.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/analysis/summary/summary.h"

namespace warpline {

/// The critical path by what it is spent on. The parts add up to `total`, but for rounding.
struct PathSplit {
  struct Part {
    PathKind kind = PathKind::Unknown;
    Duration time;
    /// The name that has the most of it, and how much; or empty.
    std::string leader;
    Duration leaderTime;
  };

  /// Largest first. Empty where the trace cannot support a path.
  std::vector<Part> parts;
  Duration total;
  /// All times are means over the steps.
  bool isPerStep = false;

  /// A heading for a picture of it.
  [[nodiscard]] std::string title() const;
};

/// "Kernels", "Host work".
[[nodiscard]] std::string_view titleOf(PathKind kind);

/// What the Summary tab and an HTML report open with.
struct RunOverview {
  RunVerdict verdict;
  PathSplit path;
  Summary summary;
  std::vector<KernelRow> kernels;
  /// Only where the scope is the whole trace, or all but this.
  std::optional<StartUp> startUp;
  bool leavesOutStartUp = false;
};

/// For the judged part of the request.
[[nodiscard]] RunOverview overviewOf(const ReportRequest& asked, const Job& job);

/// What fixing it gains, as a figure and as the words under that: "34%" and "predicted".
struct GainText {
  std::string figure;
  std::string basis;
};
[[nodiscard]] GainText gainTextOf(const Finding& finding);

/// One line for a list of traces: "8.30 ms a step · 4,070 kernels · limited by launches".
[[nodiscard]] std::string keyFiguresOf(const ReportRequest& request, const Job& job);

}  // namespace warpline
