#include "timeline/query/range_projection.h"

#include "timeline/query/range_ownership.h"

namespace warpline {

std::map<RowId, std::vector<ProjectedRange>> projectRanges(const Trace& trace, const Job& job) {
  std::map<RowId, std::vector<ProjectedRange>> contexts;
  const RangeOwnership& ownership = RangeOwnership::of(trace);
  Seeker seeker(trace);
  std::optional<Lane> workLane;
  std::vector<ProjectedRange>* projected = nullptr;
  const auto extend = [&](EventId range, EventId id) {
    if (!workLane || indexOf(id) - workLane->offset() >= workLane->size()) {
      workLane = trace.laneOf(id);
      const Row& row = trace.row(workLane->row());
      projected = row.kind == RowKind::Stream ? &contexts[row.parent] : nullptr;
    }
    if (projected == nullptr) return;
    const TimeRange span = trace.event(id).span();
    if (projected->empty() || projected->back().range != range) projected->push_back({range, span});
    projected->back().span = projected->back().span.joinedWith(span);
  };
  for (const Lane lane : trace.storedLanes()) {
    if (trace.row(lane.row()).kind != RowKind::Ranges) continue;
    for (std::uint32_t i = 0; i < lane.size(); ++i) {
      job.throwIfCanceled();
      const Event range = trace.event(lane.eventAt(i));
      ownership.forEachCalls(range, lane.row(), seeker, [&](IndexRange calls) {
        for (const EventId id : seeker.launchedBy(calls)) extend(range.id, id);
      });
    }
  }
  return contexts;
}

}  // namespace warpline
