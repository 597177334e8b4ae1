#pragma once

#include <optional>
#include <span>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"
#include "timeline/names/stack_frame.h"
#include "timeline/query/frame_table.h"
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
  /// The same, but it may leave out the frames that SourceLines::choose() would never choose. Its cost does not grow
  /// with the depth of Python's frames.
  [[nodiscard]] EventStack outlineOf(EventId event);
  /// The stack that was recorded for an event or its call, if any. Events with the same id have the same stack.
  [[nodiscard]] AttributeId recordedFor(EventId event) const;
  [[nodiscard]] std::optional<GraphCapture> captureOf(EventId work);

 private:
  /// What a stack of open events comes to, from its outermost one down to some depth.
  struct Level {
    /// The innermost Python frame; that of the user's own code; and that of a library within this.
    const StackFrame* innermost = nullptr;
    const StackFrame* own = nullptr;
    const StackFrame* library = nullptr;
    /// Of the innermost backward operator.
    EventId forward = EventId::None;
  };
  struct Reader {
    StackWalker walker;
    std::span<const StackWalker::Frame> open;
    /// One more than `open` has, since the first stands for none.
    std::vector<Level> levels{1};
  };

  [[nodiscard]] EventStack stackOf(EventId event, bool isOutline);
  void moveTo(EventId event, Reader& reader);
  [[nodiscard]] const FrameTable& table();
  [[nodiscard]] AttributeId stackOn(EventId event) const;

  const Trace& trace_;
  const Job& job_;
  std::optional<AttributeKeyId> stackKey_;
  std::optional<AttributeKeyId> timeKey_;
  std::optional<AttributeKeyId> threadKey_;
  bool hasPython_;
  const FrameTable* table_ = nullptr;
  Reader reader_;
  Reader forwardReader_;
};

}  // namespace warpline
