#pragma once

#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

/// When the recorder held up a thread to measure counters, in no order. The spans may overlap.
[[nodiscard]] std::vector<TimeRange> measuringSpansOf(const Trace& trace);

}  // namespace warpline
