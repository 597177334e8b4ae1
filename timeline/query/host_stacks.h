#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "timeline/names/thread_activity.h"
#include "timeline/query/frame_table.h"
#include "timeline/query/lane_sweep.h"

namespace warpline {

/// What a thread does in a stretch of time in which its stack stays the same.
struct HostStack {
  /// Outermost first.
  std::span<const LaneSweep::Open> events;
  /// The frame that the time goes to: the innermost of the user's own code, or else of a library. Null if there is
  /// none.
  const StackFrame* own = nullptr;
  EventId ownEvent = EventId::None;
  /// The function that `own` is busy in, if its name says something; or null.
  const StackFrame* callee = nullptr;
  ThreadActivity activity = ThreadActivity::Running;
  /// The outermost frame in which a data loader fetches a batch, if the thread is in one.
  EventId loader = EventId::None;

  /// Garbage collection and loading data have their own fixes, whichever function they happen in.
  [[nodiscard]] bool isWorkOfOwnFrame() const {
    return own != nullptr && loader == EventId::None && activity != ThreadActivity::CollectingGarbage;
  }
};

/// Reads the stacks of the threads of one trace over time: their samples, or else the Python frames of a profiler. It
/// is quickest for stretches in the order of time. One thread at a time.
class HostStacks {
 public:
  using Visitor = std::function<void(const HostStack&, TimeRange)>;

  HostStacks(const Trace& trace, const Job& job);

  /// The threads that have stacks.
  [[nodiscard]] static std::vector<RowId> threadsOf(const Trace& trace);

  /// Visits the parts of `time` for which the thread has a stack, in order. Times are on the trace's clock.
  void forEach(RowId thread, TimeRange time, const Visitor& visit);
  /// A sampled frame and those outside it, innermost first.
  [[nodiscard]] std::vector<StackFrame> framesAround(EventId sampled);

 private:
  struct Thread {
    LaneSweep sweep;
    /// For each of its open events, the position in `readings_` of the stack down to that event.
    std::vector<std::uint32_t> stacks;
  };

  [[nodiscard]] Thread& threadOf(RowId id);
  [[nodiscard]] std::span<const LaneSweep::Open> moveTo(Time time, Thread& thread);
  [[nodiscard]] HostStack stackOf(std::span<const LaneSweep::Open> events, std::uint32_t position);

  /// What follows from the names of a stack alone.
  struct Reading {
    HostStack stack;
    std::size_t ownDepth = 0;
    std::optional<std::size_t> loaderDepth;
  };
  [[nodiscard]] Reading read(std::span<const NameId> names) const;

  const Trace& trace_;
  const Job& job_;
  const FrameTable& frames_;
  std::map<RowId, Thread> threads_;
  /// One for each distinct stack, which is read when time first goes to it. The first stands for the empty stack.
  std::vector<std::optional<Reading>> readings_{1};
  /// Positions in that, by the stack around a frame and the frame's name.
  std::unordered_map<std::uint64_t, std::uint32_t> deeper_;
  std::size_t steps_ = 0;
};

}  // namespace warpline
