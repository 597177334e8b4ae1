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
      reader_{StackWalker(trace)},
      forwardReader_{StackWalker(trace)} {}

AttributeId EventStacks::stackOn(EventId event) const {
  const AttributeId id =
      stackKey_ && event != EventId::None ? trace_.attributes().find(event, *stackKey_) : AttributeId::None;
  return id != AttributeId::None && trace_.attributes()[id].type == AttributeType::Stack ? id : AttributeId::None;
}

AttributeId EventStacks::recordedFor(EventId event) const {
  const AttributeId own = stackOn(event);
  return own != AttributeId::None ? own : stackOn(trace_.callOf(event));
}

void EventStacks::moveTo(EventId event, Reader& reader) {
  reader.open = reader.walker.at(event);
  reader.levels.resize(reader.walker.kept() + 1);
  for (const StackWalker::Frame& open : reader.open.subspan(reader.walker.kept())) {
    Level level = reader.levels.back();
    const EventKind kind = trace_.kindOf(open.name);
    if (kind == EventKind::PythonFrame) {
      level.innermost = &table().frameNamed(open.name);
      if (innermostOwn({level.innermost, 1}) != nullptr) {
        const bool isOwn = level.innermost->owner == FrameOwner::User;
        if (isOwn) level.own = level.innermost;
        level.library = isOwn ? nullptr : level.innermost;
      }
    } else if (kind == EventKind::Operator && trace_.traitsOf(open.name).isAutograd) {
      if (const AutogradLinks::Link* link = AutogradLinks::of(trace_, job_).ofBackward(open.id))
        level.forward = link->forward;
    }
    reader.levels.push_back(level);
  }
}

EventStack EventStacks::of(EventId event) { return stackOf(event, false); }

EventStack EventStacks::outlineOf(EventId event) { return stackOf(event, true); }

EventStack EventStacks::stackOf(EventId event, bool isOutline) {
  EventStack stack;
  if (!hasAny()) return stack;
  if (const AttributeId id = recordedFor(event); id != AttributeId::None) {
    stack.frames = table().stack(id);
    stack.isOfCapture = isGpuWork(trace_.kindOf(event)) && stackOn(event) == id;
    return stack;
  }
  const EventId inner = indexOf(event) < trace_.launchedCount() ? trace_.callOf(event) : event;
  if (!hasPython_ || inner == EventId::None || trace_.ancestor(trace_.rowOf(inner), RowKind::Thread) == RowId::None)
    return stack;
  moveTo(inner, reader_);
  // A backward function that is written in Python has frames of its own.
  stack.isOfForward = reader_.levels.back().innermost == nullptr && reader_.levels.back().forward != EventId::None;
  if (stack.isOfForward) moveTo(reader_.levels.back().forward, forwardReader_);
  const Reader& reader = stack.isOfForward ? forwardReader_ : reader_;
  if (isOutline) {
    const Level& level = reader.levels.back();
    for (const StackFrame* frame : {level.innermost, level.library, level.own}) {
      if (frame != nullptr) stack.frames.push_back(*frame);
    }
  } else {
    for (auto open = reader.open.rbegin(); open != reader.open.rend(); ++open) {
      if (trace_.kindOf(open->name) == EventKind::PythonFrame) stack.frames.push_back(table().frameNamed(open->name));
    }
  }
  stack.hasFirstLines = !stack.frames.empty();
  return stack;
}

const FrameTable& EventStacks::table() {
  if (table_ == nullptr) table_ = &FrameTable::of(trace_, job_);
  return *table_;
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
