#include "timeline/store/call_links.h"

#include <bit>
#include <map>
#include <numeric>

namespace warpline {
namespace {

/// The calls of one process by correlation id. Ids that are near each other stay near each other in memory.
class CallTable {
 public:
  explicit CallTable(std::size_t calls) : slots_(ScratchArray<Slot>::zeroed(std::bit_ceil(calls + calls / 2 + kRun))) {}

  /// The first call with an id keeps it: lanes go from the outside in, so that is a runtime call, not its driver call.
  void add(std::uint32_t correlation, EventId call) {
    if (Slot& slot = find(correlation); slot.correlation == 0) slot = {correlation, call};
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

struct ProcessLanes {
  std::vector<LaneRecord> calls;
  std::vector<LaneRecord> launched;
  std::size_t callCount = 0;
};

std::map<RowId, ProcessLanes> lanesByProcess(const TraceColumns& columns, bool oneProcess) {
  std::map<RowId, ProcessLanes> processes;
  for (const LaneRecord& lane : columns.stored.lanes.all()) {
    const Row& row = columns.rows[indexOf(lane.row)];
    ProcessLanes& process = processes[oneProcess ? RowId::None : row.process];
    if (infoOf(row.kind).isLaunched) process.launched.push_back(lane);
    if (row.kind != RowKind::Calls) continue;
    process.calls.push_back(lane);
    process.callCount += lane.events.size();
  }
  return processes;
}

}  // namespace

CallLinks::CallLinks(const TraceColumns& columns, std::span<const std::uint32_t> correlations, bool oneProcess,
                     const Job& job)
    : calls_(ScratchArray<EventId>::zeroed(correlations.size())), launched_(correlations.size()) {
  const std::span<const std::uint32_t> details = columns.stored.details.all();
  for (const auto& [row, process] : lanesByProcess(columns, oneProcess)) {
    if (process.launched.empty()) continue;
    CallTable table(process.callCount);
    for (const LaneRecord& lane : process.calls) {
      for (std::uint32_t i = lane.events.first; i < lane.events.last; ++i) {
        job.poll(i);
        if (details[i] != 0) table.add(details[i], idAt<EventId>(i));
      }
    }
    for (const LaneRecord& lane : process.launched) {
      for (std::uint32_t i = lane.events.first; i < lane.events.last; ++i) {
        job.poll(i);
        calls_[i] = table.callOf(correlations[i]);
      }
    }
  }
  sortByCall(details.size(), job);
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
