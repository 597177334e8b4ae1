#pragma once

#include "timeline/analysis/findings/findings.h"

namespace warpline {

/// The first things to know of a scope.
struct Summary {
  std::vector<GpuProfile> gpus;
  /// Added over the GPUs.
  WallSplit wall;
  std::vector<Finding> findings;
  /// On the shared clock, where the run has steps.
  std::optional<Time> warmUpEnd;
};

[[nodiscard]] Summary summarize(const Question& question, const Job& job);

}  // namespace warpline
