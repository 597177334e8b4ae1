#include "timeline/query/seeker.h"

namespace warpline {

IndexRange Seeker::startingIn(std::uint32_t lane, TimeRange range) {
  const Lane events = trace_->storedLanes()[lane];
  std::uint32_t& hint = laneHints_[lane];
  const auto seek = [&](Time time) {
    hint = events.firstFrom(time, hint);
    return events.offset() + hint;
  };
  const std::uint32_t first = seek(range.start);
  return {first, range.empty() ? first : seek(range.end)};
}

IndexRange Seeker::touching(std::uint32_t lane, TimeRange range) {
  IndexRange ids = startingIn(lane, range);
  const bool hasEarlier = ids.first > trace_->storedLanes().columns->lanes[lane].events.first;
  if (hasEarlier && trace_->event(idAt<EventId>(ids.first - 1)).end() > range.start) --ids.first;
  return ids;
}

bool Seeker::covers(std::uint32_t lane, TimeRange range) {
  const IndexRange ids = touching(lane, {range.start, range.start + Duration{1}});
  return !ids.empty() && trace_->event(idAt<EventId>(ids.last - 1)).end() >= range.end;
}

std::span<const EventId> Seeker::launchedBy(IndexRange calls) {
  if (calls.empty()) return {};
  const Column<EventId>& launched = trace_->launchedByCall();
  const auto seek = [&](std::uint32_t call) {
    const auto isBefore = [&](EventId event) { return indexOf(trace_->callOf(event)) < call; };
    return launchedHint_ = launched.partitionPointNear(launchedHint_, isBefore);
  };
  const std::uint32_t first = seek(calls.first);
  return launched.slice({first, seek(calls.last)});
}

}  // namespace warpline
