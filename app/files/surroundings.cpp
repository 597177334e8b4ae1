#include "app/files/surroundings.h"

#include "timeline/query/range_ownership.h"

namespace warpline {

Surroundings surroundingsOf(const ScopedEvents& events, const Job& job) {
  const Trace& trace = events.trace();
  Surroundings found{EventBits(trace.eventCount()), EventBits(trace.eventCount())};
  events.forEach(RowKind::Stream, job, [&](RowId /*row*/, const Event& work) {
    const EventId call = trace.callOf(work.id);
    if (call == EventId::None || found.calls.contains(indexOf(call))) return;
    found.calls.insert(indexOf(call));
    // The ranges around a call within the scope's time are found below.
    if (!events.hasMask() && events.time().contains(trace.event(call).start)) return;
    for (const EventId range : RangeOwnership::of(trace).chainOf(call)) found.ranges.insert(indexOf(range));
  });
  events.forEach(RowKind::Waits, job, [&](RowId /*row*/, const Event& wait) {
    if (const EventId call = trace.callOf(wait.id); call != EventId::None) found.calls.insert(indexOf(call));
  });
  events.forEach(RowKind::Calls, job, [&](RowId /*row*/, const Event& call) { found.calls.insert(indexOf(call.id)); });
  for (const Lane lane : trace.storedLanes()) {
    const RowKind kind = trace.row(lane.row()).kind;
    if (kind != RowKind::Ranges && kind != RowKind::Operators && kind != RowKind::Python && kind != RowKind::Marks &&
        kind != RowKind::Overhead)
      continue;
    const IndexRange touching = lane.touching(events.time());
    for (std::uint32_t i = touching.first; i < touching.last; ++i) {
      job.poll(i);
      if (events.admits(lane.eventAt(i))) found.ranges.insert(indexOf(lane.eventAt(i)));
    }
  }
  found.calls.seal();
  found.ranges.seal();
  return found;
}

}  // namespace warpline
