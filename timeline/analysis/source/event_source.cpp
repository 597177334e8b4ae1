#include "timeline/analysis/source/event_source.h"

#include "timeline/query/event_stacks.h"
#include "timeline/query/frame_table.h"
#include "timeline/query/host_stacks.h"
#include "timeline/query/source_lines.h"

namespace warpline {
namespace {

SourcePlace sourcePlaceOf(const StackFrame& frame) {
  return {std::string(frame.file), frame.line, std::string(frame.function), frame.place(),
          frame.owner == FrameOwner::User};
}

std::string relationOf(const EventStack& stack, EventKind kind) {
  const std::string verb = stack.isOfForward                    ? "Forward pass"
                           : stack.isOfCapture                  ? "Captured"
                           : isGpuWork(kind) || hasLaunch(kind) ? "Launched"
                                                                : "Called";
  return verb + (stack.hasFirstLines ? " in" : " at");
}

}  // namespace

EventSource sourceOf(const TraceSet& traces, EventRef event, const Job& job) {
  const Trace& trace = traces[event.trace];
  const EventKind kind = trace.kindOf(event.event);
  EventStacks stacks(trace, job);
  EventStack stack = stacks.of(event.event);
  if (kind == EventKind::PythonFrame) {
    stack.frames.insert(stack.frames.begin(), FrameTable::of(trace, job).frameNamed(trace.nameOf(event.event)));
    stack.hasFirstLines = true;
  } else if (kind == EventKind::SampledFrame) {
    stack = {HostStacks(trace, job).framesAround(event.event)};
  }
  EventSource source{.relation = isFrame(kind) ? "In" : relationOf(stack, kind)};
  for (const StackFrame& frame : stack.frames) {
    source.frames.push_back(sourcePlaceOf(frame));
    if (frame.isKernelStub && frame.line > 0) source.definition = source.frames.back();
  }
  const StackFrame* own = isFrame(kind) ? innermostOwn(stack.frames) : sourceLinesOf(trace, job).choose(stack.frames);
  if (own != nullptr) source.chosen = own - stack.frames.data();
  if (const NameId defined = hasLaunch(kind) ? trace.launchOf(trace.event(event.event)).definition : NameId::None;
      defined != NameId::None)
    source.definition = sourcePlaceOf(parseFrame(trace.fullName(defined)));
  if (const std::optional<GraphCapture> capture = stacks.captureOf(event.event)) {
    StackWalker walker(trace);
    for (const StackWalker::Frame& frame : walker.at(capture->thread, capture->time))
      source.capturedIn.push_back({event.trace, frame.id});
  }
  if (stack.hasFirstLines) {
    source.note = "PyTorch's profiler gives the line at which a function begins, and not that of its call.";
  } else if (!stack.frames.empty() && (own == nullptr || own->line == 0)) {
    source.note = "The stack has no line of your own code. Compile it with -g, and use warpline record.";
  }
  return source;
}

}  // namespace warpline
