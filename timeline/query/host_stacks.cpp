#include "timeline/query/host_stacks.h"

#include <algorithm>

#include "timeline/base/text.h"
#include "timeline/names/busy_frame.h"

namespace warpline {
namespace {

/// A row of samples that has a label only repeats the frames that the time goes to.
RowId stackRowOf(const Trace& trace, RowId thread) {
  RowId found = RowId::None;
  for (const RowId id : trace.children(thread)) {
    if (trace.row(id).kind == RowKind::Samples && trace.row(id).label == NameId::None) return id;
    if (trace.row(id).kind == RowKind::Python) found = id;
  }
  return found;
}

bool fetchesBatch(const StackFrame& frame) {
  return frame.function.ends_with("__next__") &&
         (frame.file.ends_with("utils/data/dataloader.py") || frame.file.ends_with("data/ops/iterator_ops.py") ||
          contains(frame.file, "nvidia/dali/plugin/"));
}

/// A file that is in memory is read without sleeping, so only the C library's frame tells of that.
bool isReadCall(const StackFrame& frame) {
  const std::string_view name = frame.function.substr(frame.function.rfind('_') + 1);
  return frame.owner == FrameOwner::Framework && !frame.isPython() &&
         (name == "read" || name == "pread" || name == "pread64" || name == "readv");
}

bool hasTellingName(const StackFrame& frame) {
  const std::string_view name = frame.shortFunction();
  const std::string_view last = name.substr(name.find_last_of(".:") + 1);
  const bool isDecorator = last == "wrapper" || last == "inner" || last.starts_with("decorate_") || last == "operator";
  return !frame.function.empty() && !last.starts_with('_') && !isDecorator && !isComprehension(frame) &&
         activityOfFrame(name) == ThreadActivity::Running;
}

}  // namespace

HostStacks::HostStacks(const Trace& trace, const Job& job)
    : trace_(trace), job_(job), frames_(FrameTable::of(trace, job)) {}

std::vector<RowId> HostStacks::threadsOf(const Trace& trace) {
  std::vector<RowId> threads;
  for (std::size_t i = 0; i < trace.rows().size(); ++i) {
    if (trace.rows()[i].kind == RowKind::Thread && stackRowOf(trace, idAt<RowId>(i)) != RowId::None)
      threads.push_back(idAt<RowId>(i));
  }
  return threads;
}

HostStacks::Thread& HostStacks::threadOf(RowId id) {
  const auto [entry, isNew] = threads_.try_emplace(id);
  if (const RowId row = isNew ? stackRowOf(trace_, id) : RowId::None; row != RowId::None) {
    for (const Lane lane : trace_.lanesOf(row)) entry->second.sweep.addLane(lane);
  }
  return entry->second;
}

std::span<const LaneSweep::Open> HostStacks::moveTo(Time time, Thread& thread) {
  thread.sweep.moveTo(time);
  const std::span<const LaneSweep::Open> events = thread.sweep.all();
  thread.stacks.resize(thread.sweep.kept());
  for (const LaneSweep::Open& event : events.subspan(thread.stacks.size())) {
    const std::uint64_t around = thread.stacks.empty() ? 0 : thread.stacks.back();
    const auto [entry, isNew] = deeper_.try_emplace(around << 32 | indexOf(event.name), readings_.size());
    if (isNew) readings_.emplace_back();
    thread.stacks.push_back(entry->second);
  }
  return events;
}

HostStacks::Reading HostStacks::read(std::span<const NameId> names) const {
  Reading reading{{.activity = activityOfFrame(trace_.fullName(names.back()))}};
  const auto frameAt = [&](std::size_t depth) -> const StackFrame& { return frames_.frameNamed(names[depth]); };
  if (isReadCall(frameAt(names.size() - 1))) reading.stack.activity = ThreadActivity::Reading;
  const auto loader = std::ranges::find_if(names, [&](NameId name) { return fetchesBatch(frames_.frameNamed(name)); });
  if (loader != names.end()) reading.loaderDepth = loader - names.begin();

  std::vector<StackFrame> frames(names.size());
  std::ranges::transform(names, frames.begin(), [&](NameId name) { return frames_.frameNamed(name); });
  const std::optional<std::size_t> own = busyFrameOf(std::move(frames));
  if (!own) return reading;
  reading.ownDepth = *own;
  reading.stack.own = &frameAt(reading.ownDepth);
  for (std::size_t depth = *own + 1; depth < names.size() && reading.stack.callee == nullptr; ++depth) {
    if (hasTellingName(frameAt(depth))) reading.stack.callee = &frameAt(depth);
  }
  return reading;
}

HostStack HostStacks::stackOf(std::span<const LaneSweep::Open> events, std::uint32_t position) {
  std::optional<Reading>& known = readings_[position];
  if (!known) {
    std::vector<NameId> names(events.size());
    std::ranges::transform(events, names.begin(), &LaneSweep::Open::name);
    known = read(names);
  }
  HostStack stack = known->stack;
  stack.events = events;
  if (stack.own != nullptr) stack.ownEvent = events[known->ownDepth].id;
  if (const std::optional<std::size_t> depth = known->loaderDepth) stack.loader = events[*depth].id;
  return stack;
}

void HostStacks::forEach(RowId thread, TimeRange time, const Visitor& visit) {
  Thread& own = threadOf(thread);
  for (Time at = time.start, until; at < time.end; at = until) {
    job_.poll(steps_++);
    const std::span<const LaneSweep::Open> events = moveTo(at, own);
    until = std::min(own.sweep.nextChange(), time.end);
    if (!events.empty()) visit(stackOf(events, own.stacks.back()), {at, until});
  }
}

std::vector<StackFrame> HostStacks::framesAround(EventId sampled) {
  Thread& thread = threadOf(trace_.row(trace_.rowOf(sampled)).parent);
  std::vector<StackFrame> frames;
  for (const LaneSweep::Open& event : moveTo(trace_.event(sampled).start, thread))
    frames.push_back(frames_.frameNamed(event.name));
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace warpline
