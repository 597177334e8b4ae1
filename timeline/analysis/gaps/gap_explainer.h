#pragma once

#include <map>

#include "timeline/analysis/gaps/gpu_work.h"
#include "timeline/model/idle_cause.h"
#include "timeline/query/lane_sweep.h"
#include "timeline/query/range_ownership.h"

namespace warpline {

/// A stretch of a gap with one cause.
struct IdlePiece {
  TimeRange span;
  IdleCause cause = IdleCause::Unknown;
  /// The copy, call, wait, range or operator that shows it, if there is one.
  EventId evidence = EventId::None;
};

/// Gives each instant of a gap its cause, by the rules in docs/diagnosis-reference.md. Gaps in order of time cost O(1)
/// each, and the events of the launching thread that lie in them. One thread at a time.
class GapExplainer {
 public:
  explicit GapExplainer(const Trace& trace);

  /// The pieces of `part`, which lies within the gap. They cover it exactly, in order, and last until the next call.
  [[nodiscard]] std::span<const IdlePiece> explain(const Gap& gap, TimeRange part);

  /// The same for what a thread did during `part`.
  [[nodiscard]] std::span<const IdlePiece> explain(RowId thread, TimeRange part);

 private:
  /// What a thread may be doing, in the order that the rules ask.
  enum class Layer : std::uint8_t { Overhead, Calls, Own, Lead, Count };
  struct Thread {
    RowId row = RowId::None;
    /// Numbers of stored lanes.
    std::array<std::vector<std::uint32_t>, indexOf(Layer::Own)> lanes;
    /// Its ranges and operators; and its ranges alone, for the threads that it leads.
    LaneSweep own;
    LaneSweep ranges;
  };

  Thread& threadAt(RowId row);
  Thread& threadOf(EventId call);
  void explainWithoutCopy(const Gap& gap, TimeRange part);
  void explainThread(Thread& thread, Layer layer, TimeRange part);
  void explainRanges(Thread& thread, Layer layer, TimeRange part);
  void collect(const Thread& thread, Layer layer, TimeRange part, std::vector<Event>& events);
  /// Whether the thread began no call during overhead that is no thread's.
  [[nodiscard]] bool standsStill(const Thread& thread, TimeRange overhead);
  [[nodiscard]] EventId lastWaitEndingIn(const Thread& thread, TimeRange range);
  [[nodiscard]] EventId streamWaitBefore(const Gap& gap, const Event& call);
  [[nodiscard]] IdleCause causeOf(NameId name) const;
  void add(TimeRange span, IdleCause cause, EventId evidence);

  const Trace& trace_;
  const RangeOwnership& ownership_;
  Seeker seeker_;
  bool clocksAgree_;
  /// Numbers of the stored lanes with overhead that is no thread's.
  std::vector<std::uint32_t> profilerLanes_;
  std::map<RowId, Thread> threads_;
  IndexRange lastCallLane_;
  Thread* lastThread_ = nullptr;
  std::array<std::vector<Event>, indexOf(Layer::Own)> found_;
  std::array<std::vector<const Event*>, indexOf(Layer::Own)> open_;
  std::vector<IdlePiece> pieces_;
};

}  // namespace warpline
