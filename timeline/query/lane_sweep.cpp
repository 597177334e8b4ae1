#include "timeline/query/lane_sweep.h"

#include <algorithm>

namespace warpline {

void LaneSweep::addLane(const Lane& lane) {
  lanes_.push_back(lane);
  time_ = kAllTime.end;
}

void LaneSweep::moveTo(Time time) {
  if (time < time_) {
    open_.clear();
    waiting_.clear();
    earliestEnd_ = kAllTime.end;
    for (std::uint32_t lane = 0; lane < lanes_.size(); ++lane) waiting_.push_back({time, lane});
  }
  time_ = time;
  if (waiting_.empty() || waiting_.front().start > time) return;
  // Those that have ended must not pile up under one that has not.
  static_cast<void>(open_.size() > 2 * lanes_.size() ? all().data() : innermost());
  const std::size_t kept = open_.size();
  while (!waiting_.empty() && waiting_.front().start <= time) {
    std::ranges::pop_heap(waiting_, std::greater<>(), &Cursor::start);
    Cursor& cursor = waiting_.back();
    const Lane& lane = lanes_[cursor.lane];
    cursor.next = lane.firstFrom(time + Duration{1}, cursor.next);
    if (const TimeRange last = cursor.next > 0 ? lane.span(cursor.next - 1) : TimeRange{time, time}; last.end > time) {
      open_.push_back({lane.eventAt(cursor.next - 1), lane.name(cursor.next - 1), last});
      earliestEnd_ = std::min(earliestEnd_, last.end);
    }
    if (cursor.next == lane.size()) {
      waiting_.pop_back();
      continue;
    }
    cursor.start = lane.start(cursor.next);
    std::ranges::push_heap(waiting_, std::greater<>(), &Cursor::start);
  }
  std::ranges::sort(std::span(open_).subspan(kept), {},
                    [](const Open& one) { return std::tuple(one.span.start, -one.span.end.ns, one.id); });
}

const LaneSweep::Open* LaneSweep::innermost() {
  while (!open_.empty() && open_.back().span.end <= time_) open_.pop_back();
  return open_.empty() ? nullptr : &open_.back();
}

std::span<const LaneSweep::Open> LaneSweep::all() {
  if (earliestEnd_ > time_) return open_;
  std::erase_if(open_, [this](const Open& one) { return one.span.end <= time_; });
  earliestEnd_ = kAllTime.end;
  for (const Open& one : open_) earliestEnd_ = std::min(earliestEnd_, one.span.end);
  return open_;
}

}  // namespace warpline
