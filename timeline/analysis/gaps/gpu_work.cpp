#include "timeline/analysis/gaps/gpu_work.h"

namespace warpline {

GpuWork::GpuWork(const Trace& trace, RowId gpu, const ScopedEvents* scope) : kinds_(trace.nameKinds()) {
  for (const RowId context : trace.children(gpu)) {
    for (const RowId stream : trace.children(context)) {
      if (trace.row(stream).kind != RowKind::Stream) continue;
      for (const Lane lane : trace.lanesOf(stream))
        lanes_.push_back({lane, scope == nullptr || scope->admitsStream(stream)});
    }
  }
  extent_ = findExtent();
}

TimeRange GpuWork::findExtent() const {
  TimeRange extent = kNoTime;
  for (const auto& [lane, counts] : lanes_) {
    if (!counts) continue;
    IndexRange found{0, lane.size()};
    while (!found.empty() && isTransfer(kinds_[indexOf(lane.name(found.first))])) ++found.first;
    while (!found.empty() && isTransfer(kinds_[indexOf(lane.name(found.last - 1))])) --found.last;
    if (!found.empty()) extent = extent.joinedWith({lane.start(found.first), lane.end(found.last - 1)});
  }
  return extent.empty() ? TimeRange() : extent;
}

TimeRange GpuWork::widen(TimeRange window) const {
  Time lastEnd = extent_.start;
  Time nextStart = extent_.end;
  for (const StreamLane& stream : lanes_) {
    if (!stream.counts) continue;
    const Lane& lane = stream.lane;
    const auto isPassed = [&](std::uint32_t i) { return isTransfer(kinds_[indexOf(lane.name(i))]); };
    std::uint32_t before = lane.firstFrom(window.start);
    while (before > 0 && isPassed(before - 1) && lane.end(before - 1) > lastEnd) --before;
    if (before > 0) lastEnd = std::max(lastEnd, lane.end(before - 1));
    std::uint32_t after = lane.firstFrom(window.end);
    while (after < lane.size() && isPassed(after) && lane.start(after) < nextStart) ++after;
    if (after < lane.size()) nextStart = std::min(nextStart, lane.start(after));
  }
  return {std::min(lastEnd, window.start), nextStart + Duration{1}};
}

}  // namespace warpline
