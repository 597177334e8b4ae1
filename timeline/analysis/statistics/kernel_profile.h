#pragma once

#include <optional>
#include <vector>

#include "timeline/analysis/statistics/cost_fit.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// How the launches of one kernel vary within a scope. Its size does not depend on their number.
struct KernelProfile {
  struct Bin {
    /// Both ends belong to the bin.
    Duration shortest;
    Duration longest;
    std::int64_t count = 0;
  };
  /// The launches that start in one slice of `span`.
  struct Slice {
    std::int64_t count = 0;
    Duration longestTime{-1};
    EventRef longest;
    /// How many of them fall into each bin of the histogram.
    std::vector<std::int64_t> binCounts;
  };

  std::int64_t count = 0;
  /// From the first launch's start to just after the last one's.
  TimeRange span;
  /// Equally wide; or, where the durations differ more than twentyfold, equally wide on a logarithmic scale.
  std::vector<Bin> histogram;
  bool isLogarithmic = false;
  std::vector<Slice> overTime;
  std::optional<CostFit> cost;
};

/// The histogram spans `durations` as well as its own, so that two can have the same bins.
[[nodiscard]] KernelProfile profileKernel(const ReportRequest& request, SharedName kernel, const Job& job,
                                          ValueSpan durations = {});

}  // namespace warpline
