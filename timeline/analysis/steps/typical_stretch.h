#pragma once

#include <optional>

#include "timeline/analysis/steps/step.h"
#include "timeline/model/trace_set.h"

namespace warpline {

/// The typical step and up to two of its neighbors, on the shared clock. Nothing where there are no steps.
[[nodiscard]] std::optional<TimeRange> typicalStretchOf(const TraceSet& traces, const Steps& steps);

}  // namespace warpline
