#include "timeline/store/load_filter.h"

#include <set>

#include "timeline/base/stable_sort.h"
#include "timeline/base/text.h"

namespace warpline {

LoadFilter::LoadFilter(RowTree& rows, RowSpool<RawEvent>& events, const LoadOptions& options, bool oneProcess,
                       const Job& job)
    : rows_(rows), options_(options), oneProcess_(oneProcess), isChosen_(rows.size(), true), launches_(rows.size()) {
  if (options.process) chooseRows(events);
  findLaunches(events, job);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto id = idAt<RowId>(i);
    if (!isChosen_[i] || (options.gpuThreadsOnly && rows[id].kind == RowKind::Thread && !launches_[i]))
      rows.hideIfEmpty(id);
  }
}

void LoadFilter::chooseRows(const RowSpool<RawEvent>& events) {
  std::set<std::int64_t> pids;
  bool makesCalls = false;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const Row& row = rows_[idAt<RowId>(i)];
    if (row.process == RowId::None) continue;
    isChosen_[i] = rows_[row.process].number == options_.process;
    if (events.count(idAt<RowId>(i)) == 0) continue;
    pids.insert(rows_[row.process].number);
    makesCalls = makesCalls || (isChosen_[i] && row.kind == RowKind::Calls);
  }
  if (const std::int64_t wanted = options_.process.value_or(0); !pids.contains(wanted)) {
    std::vector<std::string> choices(pids.size());
    std::ranges::transform(pids, choices.begin(), [](std::int64_t pid) { return std::to_string(pid); });
    refuseMissing("process " + std::to_string(wanted), choices);
  }
  // Where GPU rows name no process, they belong to the one that makes the calls.
  for (std::size_t i = 1; oneProcess_ && !makesCalls && i < rows_.size(); ++i) {
    if (rows_[idAt<RowId>(i)].process == RowId::None) isChosen_[i] = false;
  }
}

void LoadFilter::findLaunches(RowSpool<RawEvent>& events, const Job& job) {
  const auto forEach = [&](RowKind kind, auto visit) {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Row& row = rows_[idAt<RowId>(i)];
      if (row.kind != kind || !isChosen_[i]) continue;
      events.read(idAt<RowId>(i), [&](std::span<const RawEvent> some) {
        job.throwIfCanceled();
        for (const RawEvent& event : some) visit(row, event);
      });
    }
  };
  const auto collect = [&]<typename T>(ScratchArray<T>& list, RowKind kind, auto isWanted, auto make) {
    std::size_t count = 0;
    forEach(kind, [&](const Row& row, const RawEvent& event) { count += isWanted(row, event) ? 1 : 0; });
    list = ScratchArray<T>(count);
    forEach(kind, [&](const Row& row, const RawEvent& event) {
      if (isWanted(row, event)) list.append(make(row, event));
    });
    stableSort(list.span(), std::less<>(), job);
  };
  collect(
      links_, RowKind::Stream,
      [this](const Row& /*row*/, const RawEvent& work) { return work.correlation != 0 && isInTime(work); },
      [this](const Row& row, const RawEvent& work) { return linkOf(row, work); });
  collect(
      launchTimes_, RowKind::Calls,
      [this](const Row& row, const RawEvent& call) { return launchesKeptWork(row, call); },
      [this](const Row& row, const RawEvent& call) {
        launches_[indexOf(row.parent)] = true;
        return LaunchTime{row.process, call.start};
      });
}

bool LoadFilter::isInTime(const RawEvent& event) const {
  const TimeRange time = options_.time;
  return event.start < time.end && (event.start >= time.start || event.end > time.start || event.end == kNeverEnded);
}

std::uint64_t LoadFilter::linkOf(const Row& row, const RawEvent& event) const {
  return std::uint64_t{oneProcess_ ? 0 : indexOf(row.process)} << 32 | event.correlation;
}

bool LoadFilter::launchesKeptWork(const Row& row, const RawEvent& call) const {
  return std::binary_search(links_.begin(), links_.end(), linkOf(row, call));
}

bool LoadFilter::keeps(RowId id, const RawEvent& event) const {
  if (!keepsRow(id)) return false;
  const Row& row = rows_[id];
  const bool launches = launches_[indexOf(row.parent)];
  const bool isLeftOut = options_.gpuThreadsOnly && rows_[row.parent].kind == RowKind::Thread && !launches;
  if (!isLeftOut && isInTime(event)) return true;
  if (row.kind == RowKind::Calls) return launchesKeptWork(row, event);
  // A range may own the launches of any thread of its process, since that may be a helper.
  const bool mayEnclose =
      row.kind == RowKind::Ranges || (launches && (row.kind == RowKind::Operators || row.kind == RowKind::Python));
  if (!mayEnclose) return false;
  const LaunchTime* first =
      std::lower_bound(launchTimes_.begin(), launchTimes_.end(), LaunchTime{row.process, event.start});
  return first != launchTimes_.end() && first->process == row.process &&
         (first->time < event.end || event.end == kNeverEnded);
}

}  // namespace warpline
