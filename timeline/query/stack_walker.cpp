#include "timeline/query/stack_walker.h"

#include <algorithm>
#include <tuple>

namespace warpline {

void StackWalker::addCursors(RowId thread, bool onlyRanges, Time time) {
  for (const RowId id : trace_.children(thread)) {
    const Row& track = trace_.row(id);
    if (track.kind != RowKind::Ranges &&
        (onlyRanges || (track.kind != RowKind::Python && track.kind != RowKind::Operators)))
      continue;
    for (const Lane lane : trace_.lanesOf(id)) {
      const auto [slice, isNew] = slices_.try_emplace(lane.offset());
      if (isNew) slice->second = lane.slice({0, lane.size()});
      const auto after = static_cast<std::uint32_t>(std::ranges::upper_bound(slice->second.starts, time) -
                                                    slice->second.starts.begin());
      cursors_.push_back({slice->second, lane.offset(), after - std::min(after, 1U)});
    }
  }
}

std::span<const StackWalker::Frame> StackWalker::at(RowId thread, Time time) {
  const RowId lead = ownership_.leadOf(thread, {time, time + Duration{1}});
  if (thread != thread_ || lead != lead_ || time < time_) {
    cursors_.clear();
    stack_.clear();
    if (lead != RowId::None) addCursors(lead, true, time);
    addCursors(thread, false, time);
  }
  thread_ = thread;
  lead_ = lead;
  time_ = time;
  until_ = kAllTime.end;
  std::erase_if(stack_, [time](const Frame& frame) { return frame.span.end <= time; });
  const std::size_t kept = stack_.size();
  for (Cursor& cursor : cursors_) {
    if (cursor.due <= time) {
      const LaneSlice& slice = cursor.slice;
      while (cursor.next < slice.size() && slice.end(cursor.next) <= time) ++cursor.next;
      cursor.due = cursor.next == slice.size() ? kAllTime.end : slice.starts[cursor.next];
      if (cursor.next < slice.size() && cursor.due <= time) {
        stack_.push_back({idAt<EventId>(cursor.offset + cursor.next),
                          slice.names[cursor.next],
                          {cursor.due, slice.end(cursor.next)}});
        cursor.due = stack_.back().span.end;
      }
    }
    until_ = std::min(until_, cursor.due);
  }
  std::ranges::sort(std::span(stack_).subspan(kept), {},
                    [](const Frame& frame) { return std::tuple(frame.span.start, -frame.span.end.ns, frame.id); });
  return stack_;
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
