#pragma once

#include "timeline/analysis/comparison/comparison.h"
#include "timeline/analysis/operators/kernel_groups.h"

namespace warpline {

/// The kernel time of each operator, module or class in both runs, the largest change first. Where both runs have
/// steps, it is that of one step after the warm-up.
[[nodiscard]] TablePtr groupChangeTable(const Comparison& runs, GroupLevel level, const Job& job);

}  // namespace warpline
