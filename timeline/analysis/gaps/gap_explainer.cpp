#include "timeline/analysis/gaps/gap_explainer.h"

#include <set>

#include "timeline/analysis/thresholds.h"

namespace warpline {
namespace {

IdleCause causeOfCall(CallKind kind) {
  switch (kind) {
    case CallKind::Copy:
      return IdleCause::Copy;
    case CallKind::Synchronization:
      return IdleCause::Synchronization;
    case CallKind::Allocation:
      return IdleCause::Allocation;
    case CallKind::Loading:
      return IdleCause::Loading;
    case CallKind::Profiler:
      return IdleCause::Profiler;
    default:
      return IdleCause::Launch;
  }
}

}  // namespace

GapExplainer::GapExplainer(const Trace& trace)
    : trace_(trace), ownership_(RangeOwnership::of(trace)), seeker_(trace), clocksAgree_(trace.clocksAgree()) {
  // PyTorch lists the profiler's work under a process of its own, which makes no CUDA calls.
  std::set<RowId> callers;
  for (const Row& row : trace.rows()) {
    if (row.kind == RowKind::Calls) callers.insert(row.process);
  }
  for (const Row& row : trace.rows()) {
    if (row.kind != RowKind::Overhead || callers.contains(row.process)) continue;
    for (std::uint32_t lane = row.lanes.first; lane < row.lanes.last; ++lane) profilerLanes_.push_back(lane);
  }
}

std::span<const IdlePiece> GapExplainer::explain(const Gap& gap, TimeRange part) {
  pieces_.clear();
  Time at = part.start;
  for (const Event& transfer : gap.transfers) {
    const TimeRange running = transfer.span().clippedTo({at, part.end});
    if (running.empty()) continue;
    explainWithoutCopy(gap, {at, running.start});
    add(running, IdleCause::Copy, transfer.id);
    at = running.end;
  }
  explainWithoutCopy(gap, {at, part.end});
  return pieces_;
}

std::span<const IdlePiece> GapExplainer::explain(RowId thread, TimeRange part) {
  pieces_.clear();
  explainThread(threadAt(thread), Layer::Overhead, part);
  return pieces_;
}

void GapExplainer::explainWithoutCopy(const Gap& gap, TimeRange part) {
  if (part.empty()) return;
  const EventId id = trace_.callOf(gap.next.id);
  if (id == EventId::None || !clocksAgree_) return add(part, IdleCause::Unknown, EventId::None);
  const Event call = trace_.event(id);
  if (call.start >= gap.span.start) {
    Thread& thread = threadOf(id);
    explainThread(thread, Layer::Overhead, part.clippedTo({part.start, call.start}));
    if (part.end <= call.start) return;
    if (const EventId wait = lastWaitEndingIn(thread, {gap.span.start, call.start + Duration{1}});
        wait != EventId::None)
      return add(part.clippedTo({call.start, part.end}), IdleCause::Synchronization, wait);
  }
  const Time queued = call.end() + kLaunchLatency;
  add(part.clippedTo({call.start, queued}), IdleCause::Launch, id);
  if (queued < part.end) add(part.clippedTo({queued, part.end}), IdleCause::Dependency, streamWaitBefore(gap, call));
}

/// The event that began last, of those that are open, has each instant; where none is, the next layer has it.
void GapExplainer::explainThread(Thread& thread, Layer layer, TimeRange part) {
  if (part.empty()) return;
  if (layer == Layer::Own) return explainRanges(thread, layer, part);
  std::vector<Event>& events = found_[indexOf(layer)];
  std::vector<const Event*>& open = open_[indexOf(layer)];
  collect(thread, layer, part, events);
  open.clear();
  Time at = part.start;
  const auto advanceTo = [&](Time time) {
    for (; at < time && !open.empty(); open.pop_back()) {
      const Event& inner = *open.back();
      if (inner.end() <= at) continue;
      add({at, std::min(inner.end(), time)}, causeOf(inner.name), inner.id);
      at = std::min(inner.end(), time);
      if (at == time) return;
    }
    explainThread(thread, idAt<Layer>(indexOf(layer) + 1), {at, time});
    at = std::max(at, time);
  };
  for (const Event& event : events) {
    advanceTo(event.start);
    open.push_back(&event);
  }
  advanceTo(part.end);
}

/// A thread may have thousands of lanes of ranges, so these are swept.
void GapExplainer::explainRanges(Thread& thread, Layer layer, TimeRange part) {
  const RowId owner = layer == Layer::Own    ? thread.row
                      : layer == Layer::Lead ? ownership_.leadOf(thread.row, part)
                                             : RowId::None;
  if (owner == RowId::None) return add(part, IdleCause::Host, EventId::None);
  LaneSweep& sweep = layer == Layer::Own ? thread.own : threadAt(owner).ranges;
  for (Time at = part.start, until; at < part.end; at = until) {
    sweep.moveTo(at);
    until = std::min(sweep.nextStart(), part.end);
    if (const LaneSweep::Open* inner = sweep.innermost()) {
      until = std::min(until, inner->span.end);
      add({at, until}, causeOf(inner->name), inner->id);
    } else {
      explainRanges(thread, idAt<Layer>(indexOf(layer) + 1), {at, until});
    }
  }
}

void GapExplainer::collect(const Thread& thread, Layer layer, TimeRange part, std::vector<Event>& events) {
  events.clear();
  const std::vector<std::uint32_t>& lanes = thread.lanes[indexOf(layer)];
  for (const std::uint32_t lane : lanes) {
    const IndexRange ids = seeker_.touching(lane, part);
    for (std::uint32_t id = ids.first; id < ids.last; ++id) {
      const Event event = trace_.event(idAt<EventId>(id));
      // A driver call of no particular kind says less than the runtime call around it.
      const bool saysLess = layer == Layer::Calls && lane != lanes.front() &&
                            causeOf(event.name) == IdleCause::Launch && seeker_.covers(lanes.front(), event.span());
      if (!saysLess) events.push_back(event);
    }
  }
  for (const std::uint32_t lane : profilerLanes_) {
    if (layer != Layer::Overhead) break;
    const IndexRange ids = seeker_.touching(lane, part);
    for (std::uint32_t id = ids.first; id < ids.last; ++id) {
      const Event overhead = trace_.event(idAt<EventId>(id));
      if (standsStill(thread, overhead.span())) events.push_back(overhead);
    }
  }
  std::ranges::sort(events, {},
                    [](const Event& event) { return std::tuple(event.start, -event.duration.ns, event.id); });
}

bool GapExplainer::standsStill(const Thread& thread, TimeRange overhead) {
  const std::vector<std::uint32_t>& calls = thread.lanes[indexOf(Layer::Calls)];
  return calls.empty() || overhead.length() < kLaunchLatency * 2 ||
         seeker_.startingIn(calls.front(), {overhead.start + kLaunchLatency, overhead.end - kLaunchLatency}).empty();
}

EventId GapExplainer::lastWaitEndingIn(const Thread& thread, TimeRange range) {
  for (const std::uint32_t lane : thread.lanes[indexOf(Layer::Calls)]) {
    const IndexRange ids = seeker_.touching(lane, {range.start - Duration{1}, range.end});
    for (std::uint32_t id = ids.last; id-- > ids.first;) {
      const Event call = trace_.event(idAt<EventId>(id));
      if (causeOf(call.name) == IdleCause::Synchronization && range.contains(call.end())) return call.id;
    }
  }
  return EventId::None;
}

/// The last wait for an event that was put into the kernel's stream since the work before it there.
EventId GapExplainer::streamWaitBefore(const Gap& gap, const Event& call) {
  const Row& stream = trace_.row(gap.stream);
  const RowId waits = trace_.children(stream.parent).back();
  if (trace_.row(waits).kind != RowKind::Waits) return EventId::None;
  const Lane firstLane = trace_.lanesOf(gap.stream)[0];
  const bool isFirst = gap.next.id == firstLane.eventAt(0);
  const EventId before = isFirst ? EventId::None : trace_.callOf(idAt<EventId>(indexOf(gap.next.id) - 1));
  if (!isFirst && before == EventId::None) return EventId::None;
  const TimeRange between{isFirst ? kAllTime.start : trace_.event(before).start, call.start};
  for (std::uint32_t lane = trace_.row(waits).lanes.first; lane < trace_.row(waits).lanes.last; ++lane) {
    const IndexRange ids = seeker_.startingIn(lane, between);
    for (std::uint32_t id = ids.last; id-- > ids.first;) {
      const Event wait = trace_.event(idAt<EventId>(id));
      if (trace_.waitOf(wait).stream == stream.number && trace_.traitsOf(wait.name).call != CallKind::Synchronization)
        return wait.id;
    }
  }
  return EventId::None;
}

GapExplainer::Thread& GapExplainer::threadAt(RowId row) {
  Thread& thread = threads_[row];
  if (thread.row == row) return thread;
  thread.row = row;
  for (const RowId id : trace_.children(row)) {
    const Row& track = trace_.row(id);
    for (std::uint32_t lane = track.lanes.first; lane < track.lanes.last; ++lane) {
      if (track.kind == RowKind::Overhead) thread.lanes[indexOf(Layer::Overhead)].push_back(lane);
      if (track.kind == RowKind::Calls) thread.lanes[indexOf(Layer::Calls)].push_back(lane);
      if (track.kind == RowKind::Ranges || track.kind == RowKind::Operators)
        thread.own.addLane(trace_.storedLanes()[lane]);
      if (track.kind == RowKind::Ranges) thread.ranges.addLane(trace_.storedLanes()[lane]);
    }
  }
  return thread;
}

GapExplainer::Thread& GapExplainer::threadOf(EventId call) {
  if (indexOf(call) - lastCallLane_.first < lastCallLane_.size()) return *lastThread_;
  const Lane lane = trace_.laneOf(call);
  lastCallLane_ = {lane.offset(), lane.offset() + lane.size()};
  lastThread_ = &threadAt(trace_.row(lane.row()).parent);
  return *lastThread_;
}

IdleCause GapExplainer::causeOf(NameId name) const {
  const EventKind kind = trace_.kindOf(name);
  const CallKind call = trace_.traitsOf(name).call;
  if (call == CallKind::Communication) return IdleCause::Communication;
  return kind == EventKind::Call || kind == EventKind::Overhead ? causeOfCall(call) : IdleCause::Host;
}

void GapExplainer::add(TimeRange span, IdleCause cause, EventId evidence) {
  if (span.empty()) return;
  if (!pieces_.empty() && pieces_.back().cause == cause && pieces_.back().evidence == evidence) {
    pieces_.back().span.end = span.end;
  } else {
    pieces_.push_back({span, cause, evidence});
  }
}

}  // namespace warpline
