#include "timeline/query/lane_sweep.h"

#include <algorithm>
#include <utility>

namespace warpline {

void LaneSweep::addLane(const Lane& lane) {
  lanes_.push_back(lane);
  time_ = kAllTime.end;
}

void LaneSweep::moveTo(Time time) {
  if (time < time_) {
    open_.clear();
    waiting_.clear();
    noteChange(0);
    for (std::uint32_t lane = 0; lane < lanes_.size(); ++lane) waiting_.push_back({time, lane});
  }
  time_ = time;
  if (waiting_.empty() || waiting_.front().start > time) return;
  // Those that have ended must not pile up under one that has not.
  if (open_.size() > 2 * lanes_.size()) dropEnded();
  static_cast<void>(innermost());
  const std::size_t kept = open_.size();
  while (!waiting_.empty() && waiting_.front().start <= time) {
    std::ranges::pop_heap(waiting_, std::greater<>(), &Cursor::start);
    Cursor& cursor = waiting_.back();
    const Lane& lane = lanes_[cursor.lane];
    cursor.next = lane.firstFrom(time + Duration{1}, cursor.next);
    if (const TimeRange last = cursor.next > 0 ? lane.span(cursor.next - 1) : TimeRange{time, time}; last.end > time) {
      open_.push_back({lane.eventAt(cursor.next - 1), lane.name(cursor.next - 1), last});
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
  noteChange(kept);
}

void LaneSweep::noteChange(std::size_t position) {
  unchanged_ = std::min(unchanged_, position);
  earliestEnds_.resize(open_.size());
  for (std::size_t i = position; i < open_.size(); ++i)
    earliestEnds_[i] = std::min(open_[i].span.end, i == 0 ? kAllTime.end : earliestEnds_[i - 1]);
}

void LaneSweep::dropEnded() {
  std::size_t first = open_.size();
  while (first > 0 && earliestEnds_[first - 1] <= time_) --first;
  const auto hasEnded = [this](const Open& one) { return one.span.end <= time_; };
  open_.erase(std::remove_if(open_.begin() + static_cast<std::ptrdiff_t>(first), open_.end(), hasEnded), open_.end());
  noteChange(first);
}

const LaneSweep::Open* LaneSweep::innermost() {
  while (!open_.empty() && open_.back().span.end <= time_) open_.pop_back();
  noteChange(open_.size());
  return open_.empty() ? nullptr : &open_.back();
}

std::span<const LaneSweep::Open> LaneSweep::all() {
  dropEnded();
  kept_ = std::exchange(unchanged_, open_.size());
  return open_;
}

}  // namespace warpline
