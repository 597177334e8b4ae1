#include "timeline/query/stack_walker.h"

#include <algorithm>
#include <tuple>

namespace warpline {

void StackWalker::addLanes(RowId thread, bool onlyRanges) {
  for (const RowId id : trace_.children(thread)) {
    const Row& track = trace_.row(id);
    if (track.kind != RowKind::Ranges &&
        (onlyRanges || (track.kind != RowKind::Python && track.kind != RowKind::Operators)))
      continue;
    for (const Lane lane : trace_.lanesOf(id)) sweep_.addLane(lane);
  }
}

std::span<const StackWalker::Frame> StackWalker::at(RowId thread, Time time) {
  const RowId lead = ownership_.leadOf(thread, {time, time + Duration{1}});
  if (thread != thread_ || lead != lead_) {
    sweep_ = {};
    if (lead != RowId::None) addLanes(lead, true);
    addLanes(thread, false);
  }
  thread_ = thread;
  lead_ = lead;
  sweep_.moveTo(time);
  return sweep_.all();
}

std::span<const StackWalker::Frame> StackWalker::at(EventId event) {
  if (indexOf(event) - lane_.first >= lane_.size()) {
    const Lane lane = trace_.laneOf(event);
    lane_ = {lane.offset(), lane.offset() + lane.size()};
    laneThread_ = trace_.row(lane.row()).parent;
  }
  return at(laneThread_, trace_.event(event).start);
}

}  // namespace warpline
