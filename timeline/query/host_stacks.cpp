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

LaneSweep& HostStacks::sweepOf(RowId thread) {
  const auto [entry, isNew] = sweeps_.try_emplace(thread);
  if (const RowId row = isNew ? stackRowOf(trace_, thread) : RowId::None; row != RowId::None) {
    for (const Lane lane : trace_.lanesOf(row)) entry->second.addLane(lane);
  }
  return entry->second;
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

HostStack HostStacks::stackOf(std::span<const LaneSweep::Open> events) {
  std::vector<NameId> names(events.size());
  std::ranges::transform(events, names.begin(), &LaneSweep::Open::name);
  auto known = readings_.find(names);
  if (known == readings_.end()) known = readings_.emplace(names, read(names)).first;
  HostStack stack = known->second.stack;
  stack.events = events;
  if (stack.own != nullptr) stack.ownEvent = events[known->second.ownDepth].id;
  if (const std::optional<std::size_t> depth = known->second.loaderDepth) stack.loader = events[*depth].id;
  return stack;
}

void HostStacks::forEach(RowId thread, TimeRange time, const Visitor& visit) {
  LaneSweep& sweep = sweepOf(thread);
  for (Time at = time.start, until; at < time.end; at = until) {
    job_.poll(steps_++);
    sweep.moveTo(at);
    const std::span<const LaneSweep::Open> events = sweep.all();
    until = std::min(sweep.nextChange(), time.end);
    if (!events.empty()) visit(stackOf(events), {at, until});
  }
}

std::vector<StackFrame> HostStacks::framesAround(EventId sampled) {
  LaneSweep& sweep = sweepOf(trace_.row(trace_.rowOf(sampled)).parent);
  sweep.moveTo(trace_.event(sampled).start);
  std::vector<StackFrame> frames;
  for (const LaneSweep::Open& event : sweep.all()) frames.push_back(frames_.frameNamed(event.name));
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace warpline
