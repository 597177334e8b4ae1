#include "timeline/query/matches.h"

namespace warpline {

Matches::Matches(const TraceSet& traces, std::vector<EventBits> stored) : stored_(std::move(stored)) {
  for (const TraceId id : traces.ids()) {
    EventBits& bits = stored_[indexOf(id)];
    bits.seal();
    count_ += bits.size();
    derived_.push_back(bits.projectedOn(traces[id].derivedColumns()));
  }
}

/// Calls `visit(trace, ranks of the lane's matches, rank of the first that is not before place)`.
template <typename Visit>
void Matches::forEachLane(const TraceSet& traces, Place place, Visit visit) const {
  for (const TraceId id : traces.ids()) {
    const EventBits& bits = stored(id);
    const Time start = traces.clock(id).toLocal(place.start);
    for (const Lane lane : traces[id].storedLanes()) {
      const IndexRange ranks{bits.countBefore(lane.offset()), bits.countBefore(lane.offset() + lane.size())};
      if (ranks.empty()) continue;
      std::uint32_t i = lane.firstFrom(start);
      while (i < lane.size() && lane.start(i) == start && EventRef{id, lane.eventAt(i)} < place.event) ++i;
      visit(id, ranks, bits.countBefore(lane.offset() + i));
    }
  }
}

std::int64_t Matches::countBefore(const TraceSet& traces, Place place) const {
  std::int64_t count = 0;
  forEachLane(traces, place,
              [&](TraceId /*trace*/, IndexRange ranks, std::uint32_t rank) { count += rank - ranks.first; });
  return count;
}

std::optional<EventRef> Matches::step(const TraceSet& traces, Place place, Direction direction) const {
  const bool forward = direction == Direction::Next;
  for (const Place from : {place, Place{forward ? kAllTime.start : kAllTime.end}}) {
    std::optional<Place> best;
    forEachLane(traces, from, [&](TraceId id, IndexRange ranks, std::uint32_t rank) {
      if (rank == (forward ? ranks.last : ranks.first)) return;
      const EventRef event{id, idAt<EventId>(stored(id).select(forward ? rank : rank - 1))};
      const Place found{traces.spanOf(event).start, event};
      if (!best || (found < *best) == forward) best = found;
    });
    if (best) return best->event;
  }
  return std::nullopt;
}

}  // namespace warpline
