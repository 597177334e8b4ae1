#include "timeline/store/call_links.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <tuple>

#include "timeline/model/trace.h"

namespace warpline {
namespace {

/// The calls of one process by correlation id. Ids that are near each other stay near each other in memory.
class CallTable {
 public:
  explicit CallTable(std::size_t calls) : slots_(ScratchArray<Slot>::zeroed(std::bit_ceil(calls + calls / 2 + kRun))) {}

  /// The first call with an id keeps it: lanes go from the outside in, so that is a runtime call, not its driver call.
  /// Returns the call that has the id.
  EventId add(std::uint32_t correlation, EventId call) {
    Slot& slot = find(correlation);
    if (slot.correlation == 0) slot = {correlation, call};
    return slot.call;
  }

  [[nodiscard]] EventId callOf(std::uint32_t correlation) const {
    const Slot& slot = find(correlation);
    return slot.correlation == 0 ? EventId::None : slot.call;
  }

 private:
  struct Slot {
    std::uint32_t correlation;
    EventId call;
  };

  static constexpr std::size_t kRun = 64;

  [[nodiscard]] Slot& find(std::uint32_t correlation) const {
    const std::size_t scattered = (correlation / kRun * 0x9E3779B97F4A7C15) >> 28;
    // The step is odd, so it reaches every slot, and longer than a run, so it leaves a full one at once.
    for (std::size_t at = scattered + correlation % kRun;; at += kRun + 1) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.correlation == correlation || slot.correlation == 0) return slot;
    }
  }

  ScratchArray<Slot> slots_;
};

using Lanes = std::vector<LaneRecord>;

/// Finds the calls of GPU events, for one group of their lanes at a time.
class Linker {
 public:
  Linker(const TraceColumns& columns, std::span<const std::uint32_t> correlations, std::span<EventId> calls,
         const Job& job)
      : columns_(columns), correlations_(correlations), calls_(calls), job_(job) {
    for (const LaneRecord& lane : columns.stored.lanes.all()) {
      if (rowOf(lane).kind == RowKind::Calls) callLanes_[rowOf(lane).process].push_back(lane);
      if (infoOf(rowOf(lane).kind).isLaunched) launched_.push_back(lane);
    }
  }

  void linkByProcess() {
    std::map<RowId, Lanes> work;
    for (const LaneRecord& lane : launched_) work[rowOf(lane).process].push_back(lane);
    for (const auto& [process, lanes] : work) link(lanes, tableOf(callLanes_[process]));
  }

  /// For a file that does not say whose the work is. Where it merges ranks, their ids collide.
  void linkAsOne() {
    Lanes all;
    for (const auto& entry : callLanes_) all.insert(all.end(), entry.second.begin(), entry.second.end());
    const CallTable table = tableOf(all);
    if (collisions_ * 100 <= calls_.size()) return link(launched_, table);
    std::map<RowId, CallTable> tables;
    for (const auto& [process, lanes] : callLanes_) tables.emplace(process, tableOf(lanes));
    std::map<RowId, Lanes> contexts;
    for (const LaneRecord& lane : launched_) contexts[rowOf(lane).parent].push_back(lane);
    std::map<RowId, GpuId> taken;
    for (const auto& [id, lanes] : contexts) {
      const Row& context = columns_.rows[indexOf(id)];
      const RowId process = tables.contains(context.process) ? context.process : likeliestProcess(lanes, tables, taken);
      taken.emplace(process, context.gpu);
      link(lanes, tables.at(process));
    }
  }

 private:
  [[nodiscard]] const Row& rowOf(const LaneRecord& lane) const { return columns_.rows[indexOf(lane.row)]; }

  CallTable tableOf(const Lanes& lanes) {
    std::size_t count = 0;
    for (const LaneRecord& lane : lanes) count += lane.events.size();
    CallTable table(count);

    const Trace draft(columns_, nullptr);
    for (const LaneRecord& lane : lanes) {
      const EventSlice calls = columns_.stored.events.slice(lane.events);
      for (std::uint32_t i = lane.events.first; i < lane.events.last; ++i) {
        job_.poll(i);
        const std::uint32_t correlation = calls[i - lane.events.first].detail();
        const EventId holder = correlation == 0 ? idAt<EventId>(i) : table.add(correlation, idAt<EventId>(i));
        if (indexOf(holder) != i && callLanes_.size() > 1 &&
            draft.row(draft.rowOf(holder)).process != rowOf(lane).process)
          ++collisions_;
      }
    }
    return table;
  }

  void link(const Lanes& lanes, const CallTable& table) {
    for (const LaneRecord& lane : lanes) {
      for (std::uint32_t i = lane.events.first; i < lane.events.last; ++i) {
        job_.poll(i);
        calls_[i] = table.callOf(correlations_[i]);
      }
    }
  }

  /// The one whose calls most often come before the work with their ids. Of several: one that has no other GPU yet,
  /// then the one whose calls the work most often follows at once, then the first in the file.
  [[nodiscard]] RowId likeliestProcess(const Lanes& lanes, const std::map<RowId, CallTable>& tables,
                                       const std::map<RowId, GpuId>& taken) const {
    constexpr std::uint32_t kSampleOfLane = 2000;
    constexpr Duration kAtOnce = kMicrosecond * 25;
    const auto scoreOf = [&](const std::pair<const RowId, CallTable>& candidate) {
      std::int64_t possible = 0;
      std::int64_t prompt = 0;
      for (const LaneRecord& lane : lanes) {
        for (std::uint32_t i = lane.events.first; i < lane.events.last; i += lane.events.size() / kSampleOfLane + 1) {
          const EventId call = candidate.second.callOf(correlations_[i]);
          const Duration delay =
              call == EventId::None ? Duration{-1}
                                    : columns_.stored.events[i].start() - columns_.stored.events[indexOf(call)].start();
          possible += delay.ns >= 0 ? 1 : 0;
          prompt += delay.ns >= 0 && delay < kAtOnce ? 1 : 0;
        }
      }
      const auto gpu = taken.find(candidate.first);
      return std::tuple(possible, gpu == taken.end() || gpu->second == rowOf(lanes.front()).gpu, prompt);
    };
    return std::ranges::max_element(tables, {}, scoreOf)->first;
  }

  const TraceColumns& columns_;
  std::span<const std::uint32_t> correlations_;
  std::span<EventId> calls_;
  const Job& job_;
  std::map<RowId, Lanes> callLanes_;
  Lanes launched_;
  /// Calls whose id a call of another process has too.
  std::size_t collisions_ = 0;
};

}  // namespace

CallLinks::CallLinks(const TraceColumns& columns, std::span<const std::uint32_t> correlations, bool oneProcess,
                     const Job& job)
    : calls_(ScratchArray<EventId>::zeroed(correlations.size())), launched_(correlations.size()) {
  Linker linker(columns, correlations, calls_.span(), job);
  oneProcess ? linker.linkAsOne() : linker.linkByProcess();
  sortByCall(columns.stored.eventCount(), job);
}

void CallLinks::sortByCall(std::size_t eventCount, const Job& job) {
  // A counting sort. Calls come after all the events that they launch.
  const std::size_t firstCall = calls_.size();
  const auto next = ScratchArray<std::uint32_t>::zeroed(eventCount - firstCall + 1);
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    job.poll(i);
    if (calls_[i] != EventId::None) ++next[indexOf(calls_[i]) - firstCall + 1];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  launched_.resize(next[next.size() - 1]);
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    job.poll(i);
    if (calls_[i] != EventId::None) launched_[next[indexOf(calls_[i]) - firstCall]++] = idAt<EventId>(i);
  }
}

void CallLinks::expose(TraceColumns& columns) const {
  columns.calls = Column<EventId>(calls_.span());
  columns.launched = Column<EventId>(launched_.span());
}

}  // namespace warpline
