#pragma once

#include <span>
#include <vector>

#include "timeline/base/time.h"

namespace warpline {

// Sets of times, held as spans that are sorted and apart.

/// `spans` may come in any order, and may overlap.
[[nodiscard]] std::vector<TimeRange> unionOf(std::vector<TimeRange> spans);

/// What is left of `spans` when `holes` are cut out of them.
[[nodiscard]] std::vector<TimeRange> without(std::span<const TimeRange> spans, std::span<const TimeRange> holes);

/// How much of `time` lies in `spans`. O(log n), and the spans that it meets.
[[nodiscard]] Duration overlapOf(std::span<const TimeRange> spans, TimeRange time);

}  // namespace warpline
