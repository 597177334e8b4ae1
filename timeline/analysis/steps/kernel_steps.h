#pragma once

#include "timeline/analysis/steps/step.h"
#include "timeline/base/job.h"
#include "timeline/model/trace.h"

namespace warpline {

/// The turns of the longest loop on the stream that has the most kernels, not yet classified. Each runs from the end of
/// the turn before to the end of its own work, so it includes the host's work before its first launch. O(events).
[[nodiscard]] Steps stepsOfKernels(const Trace& trace, const Job& job);

/// From each launch of the kernels with that short name to the next, on the GPU that runs the first. O(kernels).
[[nodiscard]] Steps stepsBetweenLaunches(const Trace& trace, std::string_view name, const Job& job);

}  // namespace warpline
