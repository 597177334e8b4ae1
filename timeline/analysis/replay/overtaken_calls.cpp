#include "timeline/analysis/replay/overtaken_calls.h"

#include <utility>

namespace warpline {

std::unordered_map<EventId, Time> overtakenCalls(const Trace& trace, TimeRange window, const Job& job) {
  std::unordered_map<EventId, Time> overtaken;
  for (const Lane lane : trace.storedLanes()) {
    if (trace.row(lane.row()).kind != RowKind::Stream) continue;
    Time queued = kAllTime.start;
    EventId previous = EventId::None;
    for (std::uint32_t i = lane.startingIn({window.start, kAllTime.end}).first; i < lane.size(); ++i) {
      job.poll(i);
      const EventId id = trace.callOf(lane.eventAt(i));
      if (id == EventId::None || id == std::exchange(previous, id)) continue;
      const TimeRange call = trace.event(id).span();
      if (call.start > window.end) break;
      const bool isOvertaken = call.start <= queued && queued < call.end;
      queued = isOvertaken ? queued + Duration{1} : call.start;
      if (isOvertaken) overtaken[id] = queued;
    }
  }
  return overtaken;
}

}  // namespace warpline
