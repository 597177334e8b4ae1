#pragma once

#include "timeline/analysis/comparison/comparison.h"

namespace warpline {

/// Sentences on the findings that the change has removed, with the gain that was predicted and the one that was
/// measured, and on what limits the run now.
[[nodiscard]] std::string describeFindingChanges(const Comparison& runs, const Job& job);

}  // namespace warpline
