#pragma once

#include "timeline/store/trace_builder.h"

namespace warpline {

/// Nsight Compute's CSV: counters, and no timeline.
inline constexpr TraceFormat kNcuFormat{"ncu", true, true};

}  // namespace warpline
