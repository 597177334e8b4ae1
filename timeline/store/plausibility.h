#pragma once

#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

// Checks of times that are valid one by one, but cannot all be true. They read a trace whose links and kernels are
// known.

/// Whether all GPU work lies over a second from its launch calls, which no queue explains.
[[nodiscard]] bool hasClockOffset(const Trace& draft);

/// The kernels of a second or more that cannot have run so long: later work of their stream ran meanwhile, or they
/// alone outlast all calls and work by minutes.
[[nodiscard]] std::vector<EventId> overlongKernels(const Trace& draft);

}  // namespace warpline
