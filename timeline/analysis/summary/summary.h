#pragma once

#include "timeline/analysis/findings/findings.h"

namespace warpline {

/// The first things to know of a scope.
struct Summary {
  GpuProfiles gpus;
  /// Added over the GPUs.
  WallSplit wall;
  std::vector<Finding> findings;
  /// A quarter of some GPU's time went on the host's work before the steady steps.
  bool isSkewedByWarmUp = false;
};

[[nodiscard]] Summary summarize(const ReportRequest& request, const Job& job);

}  // namespace warpline
