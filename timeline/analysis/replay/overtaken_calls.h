#pragma once

#include <unordered_map>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"

namespace warpline {

/// Where threads share a stream, a call may be overtaken by another thread's, which began later but queued its work
/// first. For each such call whose work starts in or after the window, this gives an instant within the call by which
/// it has its place in the stream's order.
[[nodiscard]] std::unordered_map<EventId, Time> overtakenCalls(const Trace& trace, TimeRange window, const Job& job);

}  // namespace warpline
