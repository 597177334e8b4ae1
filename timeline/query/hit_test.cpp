#include "timeline/query/hit_test.h"

#include <algorithm>

namespace warpline {
namespace {

/// The best of the candidates that `boundaryOf` gives: for each lane, the first event that counts as later.
template <typename BoundaryOf>
std::optional<LanePosition> nearest(const LaneList& lanes, Direction direction, BoundaryOf boundaryOf) {
  std::optional<LanePosition> best;
  Time bestStart;
  for (std::uint32_t number = 0; number < lanes.size(); ++number) {
    const Lane lane = lanes[number];
    const std::uint32_t index = boundaryOf(number, lane) - (direction == Direction::Previous ? 1 : 0);
    if (index >= lane.size()) continue;
    const Time start = lane.start(index);
    if (best && (direction == Direction::Next ? start >= bestStart : start < bestStart)) continue;
    best = {number, index};
    bestStart = start;
  }
  return best;
}

}  // namespace

std::optional<std::uint32_t> eventNear(const Lane& lane, Time time, Duration reach) {
  const std::uint32_t after = lane.firstFrom(time + Duration{1});
  std::optional<std::uint32_t> best;
  if (after > 0 && time - lane.end(after - 1) <= reach) {
    best = after - 1;
    reach = time - lane.end(after - 1);
  }
  if (after < lane.size() && lane.start(after) - time <= reach) best = after;
  return best;
}

PixelSummary summarizePixel(const Lane& lane, Time time, int level, NameTally& tally) {
  constexpr std::uint32_t kMostVisited = 200'000;
  PixelSummary summary;
  summary.span = {bucketStart(time, level), bucketStart(time, level) + bucketLength(level)};
  const IndexRange events = lane.touching(summary.span);
  summary.count = events.size();
  summary.busy = lane.busyTime(summary.span);
  if (const std::span<const IndexCell> cell = lane.cells(level, summary.span);
      summary.count > kMostVisited && !cell.empty()) {
    summary.hasTimes = false;
    for (const NameId name : {cell[0].leader, cell[0].runnerUp}) {
      if (name != NameId::None) summary.leaders.push_back({name, {}});
    }
    return summary;
  }
  const EventSlice slice = lane.slice(events);
  for (std::uint32_t i = 0; i < slice.size(); ++i) {
    tally.add(slice[i].name(), slice[i].span().clippedTo(summary.span).length());
  }
  tally.drain([&](NameTime total) { summary.leaders.push_back(total); });
  std::ranges::sort(summary.leaders, [](const NameTime& a, const NameTime& b) { return a.leads(b); });
  return summary;
}

std::optional<LanePosition> findInLanes(const LaneList& lanes, EventId event, Time start) {
  for (std::uint32_t number = 0; number < lanes.size(); ++number) {
    const Lane lane = lanes[number];
    // In a derived lane, a kernel that started early may come a few places after the time at which it did.
    constexpr std::uint32_t kMostAhead = 16;
    const std::uint32_t first = lane.firstFrom(start);
    const std::uint32_t searched = first + (lane.columns().isDerived ? kMostAhead : 0);
    for (std::uint32_t i = first; i < lane.size() && (i < searched || lane.start(i) == start); ++i) {
      if (lane.eventAt(i) == event) return LanePosition{number, i};
    }
  }
  return std::nullopt;
}

std::optional<LanePosition> neighborOf(const LaneList& lanes, LanePosition from, Direction direction) {
  const Time start = lanes[from.lane].start(from.index);
  return nearest(lanes, direction, [&](std::uint32_t number, const Lane& lane) {
    if (number == from.lane) return from.index + (direction == Direction::Next ? 1 : 0);
    return lane.firstFrom(number < from.lane ? start + Duration{1} : start);
  });
}

std::optional<LanePosition> neighborOf(const LaneList& lanes, Time time, Direction direction) {
  return nearest(lanes, direction, [&](std::uint32_t /*number*/, const Lane& lane) { return lane.firstFrom(time); });
}

}  // namespace warpline
