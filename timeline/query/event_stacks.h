#pragma once

#include <optional>
#include <span>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"
#include "timeline/names/stack_frame.h"
#include "timeline/query/stack_walker.h"

namespace warpline {

/// How an event came about, in the program's code. It looks into the trace.
struct EventStack {
  /// Innermost first.
  std::vector<StackFrame> frames;
  /// They are from PyTorch's profiler, which gives the line at which each function begins, and not that of its call.
  bool hasFirstLines = false;
  /// The event is of a graph, and this is where it was captured.
  bool isOfCapture = false;
  /// The event is of a backward pass, and this is where its forward operator was called.
  bool isOfForward = false;
};

/// The instant at which a graph's node was made.
struct GraphCapture {
  RowId thread = RowId::None;
  Time time;
};

/// Finds stacks in one trace: those that were recorded with calls and with the nodes of graphs, and else the Python
/// frames around them. It is quickest for events in the order of their calls. One thread at a time.
class EventStacks {
 public:
  /// O(operators) the first time, for a trace with Python frames.
  EventStacks(const Trace& trace, const Job& job);

  /// False if no event has a stack.
  [[nodiscard]] bool hasAny() const { return stackKey_ || hasPython_; }
  [[nodiscard]] EventStack of(EventId event);
  /// The stack that was recorded for an event or its call, if any. Events with the same id have the same stack.
  [[nodiscard]] AttributeId recordedFor(EventId event) const;
  /// Without that: the names of the Python frames around it, innermost first.
  [[nodiscard]] std::vector<NameId> pythonFramesOf(EventId event, bool* isOfForward = nullptr);
  [[nodiscard]] std::optional<GraphCapture> captureOf(EventId work);

 private:
  [[nodiscard]] AttributeId stackOn(EventId event) const;

  const Trace& trace_;
  const Job& job_;
  std::optional<AttributeKeyId> stackKey_;
  std::optional<AttributeKeyId> timeKey_;
  std::optional<AttributeKeyId> threadKey_;
  bool hasPython_;
  StackWalker walker_;
};

}  // namespace warpline
