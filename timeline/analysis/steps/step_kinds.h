#pragma once

#include "timeline/analysis/steps/step.h"
#include "timeline/model/trace.h"

namespace warpline {

/// Gives each step its period, and marks the warm-up, the typical steps, the outliers and the one-offs. O(n log n).
void classifySteps(const Trace& trace, Steps& steps);

}  // namespace warpline
