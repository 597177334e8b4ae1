#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/lane_merge.h"
#include "timeline/model/trace_set.h"
#include "timeline/query/event_bits.h"

namespace warpline {

struct EventGroup;

/// Which part of a run a scope wants. Only narrowed() acts on it, by setting the scope's times.
enum class RunPart : std::uint8_t {
  All,
  /// From the first steady step to the end of the trace.
  AfterWarmUp,
  /// The steady steps, if they are what the run is about.
  SteadySteps,
};

/// What the user says that a step is. With neither a name nor a count, Warpline finds the steps itself.
struct StepChoice {
  /// Each range of this name is a step, or else each launch of this kernel begins one.
  std::optional<std::string> name;
  /// The scope holds this many equal steps.
  std::optional<std::int64_t> count;

  friend bool operator==(const StepChoice&, const StepChoice&) = default;
};

/// The part of the open traces that a report is about. All its conditions must hold.
struct Scope {
  /// Takes the events that start in it, on the shared clock.
  TimeRange time = kAllTime;
  /// Leaves out the events that start in these stretches of `time`, which are sorted and apart.
  std::vector<TimeRange> skipped;
  /// Takes what was launched or called in the ranges of this name (or else the operators), whenever it ran.
  std::optional<std::string> rangeName;
  /// The same for one range, operator or frame.
  std::optional<EventRef> range;
  /// Takes its work, and the calls that launched that.
  std::shared_ptr<const EventGroup> group;
  /// These take the GPU work on such rows, and the calls that launched it.
  std::optional<std::int64_t> gpu;
  std::optional<std::int64_t> context;
  std::optional<std::int64_t> stream;
  std::vector<RowRef> rows;
  /// Leaves out the GPU work on these rows, and all calls but those that launched the other work.
  std::vector<RowRef> excludedRows;
  /// Takes one run of a comparison.
  std::optional<Side> side;
  RunPart part = RunPart::All;
  StepChoice steps;

  /// Whether it takes every event.
  [[nodiscard]] bool isWhole() const { return *this == Scope{.part = part, .steps = steps}; }
  [[nodiscard]] bool isOfRanges() const { return range || rangeName; }
  /// Whether it takes only some of the work of its time.
  [[nodiscard]] bool isOfRows() const {
    return group || gpu || context || stream || !rows.empty() || !excludedRows.empty();
  }
  friend bool operator==(const Scope&, const Scope&) = default;
};

/// Throws an InputError that lists the choices, if `scope` names a range or row that no trace has.
void checkScope(const TraceSet& traces, const Scope& scope);

/// The events of one trace that a scope takes. Only a scope of ranges or rows needs work up front.
class ScopedEvents {
 public:
  ScopedEvents(const TraceSet& traces, TraceId id, const Scope& scope, const Job& job);

  [[nodiscard]] TraceId id() const { return id_; }
  [[nodiscard]] const Trace& trace() const { return *trace_; }
  /// The scope's time, on the trace's clock.
  [[nodiscard]] TimeRange time() const { return time_; }
  /// The stretches of that time that do not count: those that the scope skips, and those in which the recorder held the
  /// program up to measure counters. They are sorted, apart, and on the trace's clock.
  [[nodiscard]] const std::vector<TimeRange>& interruptions() const { return interruptions_; }
  /// The scope's time, or that of its ranges, without the interruptions. Busy and idle time are clipped to these.
  [[nodiscard]] const std::vector<TimeRange>& windows() const { return windows_; }

  [[nodiscard]] bool admitsStream(RowId stream) const { return streams_[indexOf(stream)]; }
  /// The stretches of lanes, on rows of that kind, that may hold events of the scope; admits() has the last word.
  [[nodiscard]] std::vector<LanePart> parts(RowKind kind) const;
  [[nodiscard]] bool admits(EventId event) const { return !mask_ || mask_->contains(indexOf(event)); }
  [[nodiscard]] bool hasMask() const { return mask_ != nullptr; }
  [[nodiscard]] bool takes(const Event& work) const { return admits(work.id) && time_.contains(work.start); }
  /// The whole test for one event.
  [[nodiscard]] bool takes(EventId event) const;

  /// Calls `visit(RowId, Event)`, lane by lane.
  template <typename Visit>
  void forEach(RowKind kind, const Job& job, Visit visit) const {
    for (const LanePart& part : parts(kind)) {
      const EventSlice slice = part.lane.slice(part.events);
      for (std::uint32_t i = 0; i < slice.size(); ++i) {
        job.poll(i);
        const auto id = idAt<EventId>(part.lane.offset() + part.events.first + i);
        if (admits(id)) visit(part.lane.row(), slice[i].as(id));
      }
    }
  }

  /// Calls `visit(Event)` for one shard of each lane.
  template <typename Visit>
  void forEachInShard(RowKind kind, Shard shard, const Job& job, Visit visit) const {
    // Short runs are still in the processor's cache after their checksum has been taken.
    constexpr std::uint32_t kRun = 8192;
    for (const LanePart& part : parts(kind)) {
      const IndexRange mine = shard.of(part.events);
      for (IndexRange run{mine.first, mine.first}; run.last < mine.last;) {
        job.throwIfCanceled();
        run = {run.last, run.last + std::min(kRun, mine.last - run.last)};
        const EventSlice slice = part.lane.slice(run);
        for (std::uint32_t i = 0; i < slice.size(); ++i) {
          const auto id = idAt<EventId>(part.lane.offset() + run.first + i);
          if (admits(id)) visit(slice[i].as(id));
        }
      }
    }
  }

 private:
  void maskRanges(const Scope& scope, const Job& job);
  void maskCallsOfRows(const Job& job);
  void maskSkipped(const Job& job);

  TraceId id_;
  const Trace* trace_;
  TimeRange time_;
  std::vector<TimeRange> interruptions_;
  std::vector<TimeRange> windows_;
  std::vector<bool> streams_;

  std::shared_ptr<const EventBits> mask_;
};

[[nodiscard]] std::size_t shardCountFor(const std::vector<ScopedEvents>& scope);

/// One for each trace. The masks of recent scopes are kept with the traces.
[[nodiscard]] std::vector<ScopedEvents> resolveScope(const TraceSet& traces, const Scope& scope, const Job& job);

}  // namespace warpline
