#pragma once

#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

/// Searches in one trace that each start where the last one on that lane ended. A walk through time thus costs
/// O(log distance) a step, where Lane's own searches cost O(log n). Any order of searches gives right answers.
class Seeker {
 public:
  explicit Seeker(const Trace& trace) : trace_(&trace), laneHints_(trace.storedLanes().size()) {}

  /// The ids of the events of a stored lane that start in `range`.
  [[nodiscard]] IndexRange startingIn(std::uint32_t lane, TimeRange range);
  /// Those, and the one that reaches into it.
  [[nodiscard]] IndexRange touching(std::uint32_t lane, TimeRange range);
  /// Whether one event of the lane spans all of `range`.
  [[nodiscard]] bool covers(std::uint32_t lane, TimeRange range);
  /// The same as Trace::launchedBy().
  [[nodiscard]] std::span<const EventId> launchedBy(IndexRange calls);

 private:
  const Trace* trace_;
  std::vector<std::uint32_t> laneHints_;
  std::uint32_t launchedHint_ = 0;
};

}  // namespace warpline
