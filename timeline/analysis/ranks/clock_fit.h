#pragma once

#include <optional>
#include <span>

#include "timeline/model/trace_set.h"

namespace warpline {

/// One instant, as two clocks have it.
struct TimePair {
  Time own;
  Time wanted;
};

struct ClockFit {
  ClockMap clock;
  /// The median distance that is left.
  Duration error;
};

/// The offset and drift that take `own` to `wanted`. Up to a quarter of the pairs may be far off. Needs three pairs,
/// and eight for a drift. O(n²).
[[nodiscard]] std::optional<ClockFit> fitClock(std::span<const TimePair> pairs);

/// The same traces, with each that shares collectives with the first one placed so that their ends meet.
/// It reads a sample of each trace's collectives.
[[nodiscard]] std::vector<OpenTrace> alignByCollectives(const TraceSet& traces);

}  // namespace warpline
