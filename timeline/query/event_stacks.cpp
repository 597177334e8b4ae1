#include "timeline/query/event_stacks.h"

#include <algorithm>

#include "timeline/query/autograd_links.h"
#include "timeline/query/frame_table.h"
#include "timeline/query/operator_names.h"

namespace warpline {

EventStacks::EventStacks(const Trace& trace, const Job& job)
    : trace_(trace),
      job_(job),
      stackKey_(keyNamed(trace, kCallStackKey)),
      timeKey_(keyNamed(trace, kCapturedAtKey)),
      threadKey_(keyNamed(trace, kCapturedByKey)),
      hasPython_(std::ranges::count(trace.rows(), RowKind::Python, &Row::kind) > 0),
      walker_(trace) {}

AttributeId EventStacks::stackOn(EventId event) const {
  const AttributeId id =
      stackKey_ && event != EventId::None ? trace_.attributes().find(event, *stackKey_) : AttributeId::None;
  return id != AttributeId::None && trace_.attributes()[id].type == AttributeType::Stack ? id : AttributeId::None;
}

AttributeId EventStacks::recordedFor(EventId event) const {
  const AttributeId own = stackOn(event);
  return own != AttributeId::None ? own : stackOn(trace_.callOf(event));
}

std::vector<NameId> EventStacks::pythonFramesOf(EventId event, bool* isOfForward) {
  const EventId inner = indexOf(event) < trace_.launchedCount() ? trace_.callOf(event) : event;
  if (!hasPython_ || inner == EventId::None || trace_.ancestor(trace_.rowOf(inner), RowKind::Thread) == RowId::None)
    return {};
  std::vector<NameId> names;
  EventId forward = EventId::None;
  const auto collect = [&](EventId from) {
    for (const StackWalker::Frame& frame : walker_.at(from)) {
      const EventKind kind = trace_.kindOf(frame.name);
      if (kind == EventKind::PythonFrame) names.push_back(frame.name);
      if (kind != EventKind::Operator || !trace_.traitsOf(frame.name).isAutograd) continue;
      if (const AutogradLinks::Link* link = AutogradLinks::of(trace_, job_).ofBackward(frame.id))
        forward = link->forward;
    }
  };
  collect(inner);
  // A backward function that is written in Python has frames of its own.
  if (names.empty() && forward != EventId::None) {
    collect(forward);
    if (isOfForward != nullptr) *isOfForward = true;
  }
  std::ranges::reverse(names);
  return names;
}

EventStack EventStacks::of(EventId event) {
  EventStack stack;
  if (!hasAny()) return stack;
  const FrameTable& frames = FrameTable::of(trace_, job_);
  if (const AttributeId id = recordedFor(event); id != AttributeId::None) {
    stack.frames = frames.stack(id);
    stack.isOfCapture = isGpuWork(trace_.kindOf(event)) && stackOn(event) == id;
    return stack;
  }
  for (const NameId name : pythonFramesOf(event, &stack.isOfForward)) stack.frames.push_back(frames.frameNamed(name));
  stack.hasFirstLines = !stack.frames.empty();
  return stack;
}

std::optional<GraphCapture> EventStacks::captureOf(EventId work) {
  const auto numberOf = [&](std::optional<AttributeKeyId> key) -> std::optional<std::int64_t> {
    const AttributeId id = key ? trace_.attributes().find(work, *key) : AttributeId::None;
    if (id == AttributeId::None || trace_.attributes()[id].type != AttributeType::Integer) return std::nullopt;
    return trace_.attributes()[id].integer;
  };
  const std::optional<std::int64_t> time = numberOf(timeKey_);
  const std::optional<std::int64_t> thread = time ? numberOf(threadKey_) : std::nullopt;
  const RowId process = thread ? trace_.row(trace_.rowOf(work)).process : RowId::None;
  if (!time || process == RowId::None || !kAllTime.contains({*time})) return std::nullopt;
  for (const RowId row : trace_.children(process)) {
    if (trace_.row(row).kind == RowKind::Thread && trace_.row(row).number == thread) return GraphCapture{row, {*time}};
  }
  return std::nullopt;
}

}  // namespace warpline
