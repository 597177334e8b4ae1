#pragma once

#include <optional>
#include <span>

#include "timeline/model/clock_map.h"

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

/// The same without a drift. Needs one pair.
[[nodiscard]] ClockFit fitOffset(std::span<const TimePair> pairs);

}  // namespace warpline
