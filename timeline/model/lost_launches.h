#pragma once

#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

/// The calls, by start, that launched a kernel or a graph whose record is missing. That leaves out the launches of a
/// graph's capture, those that counters were measured for, and those of a thread that the edges of the
/// recording explain. O(calls).
[[nodiscard]] std::vector<Event> findLostLaunches(const Trace& trace);

/// How many of those start within `time`. The list is made on first use, and only if the import has warned of any.
[[nodiscard]] std::int64_t countLostLaunches(const Trace& trace, TimeRange time);

}  // namespace warpline
