#pragma once

#include "timeline/analysis/findings/findings.h"

namespace warpline {

/// The first things to know of a scope.
struct Summary {
  GpuProfiles gpus;
  /// Added over the GPUs.
  WallSplit wall;
  std::vector<Finding> findings;
};

[[nodiscard]] Summary summarize(const ReportRequest& request, const Job& job);

/// What to say in place of findings. It is no all-clear where the GPU was idle.
[[nodiscard]] std::string describeNoFindings(const Summary& summary);

}  // namespace warpline
