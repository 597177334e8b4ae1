#include "timeline/store/kernel_lists.h"

#include <map>

#include "timeline/model/lane_merge.h"
#include "timeline/model/totals_counter.h"

namespace warpline {

KernelLists::KernelLists(const Trace& draft, const Job& job) : launchCounts_(draft.launches().size()) {
  listByStart(draft, job);
  findBusiest(draft, job);
  listByName(draft, job);
}

void KernelLists::listByStart(const Trace& draft, const Job& job) {
  std::vector<LanePart> parts;
  std::size_t work = 0;
  for (const Lane lane : draft.storedLanes()) {
    if (draft.row(lane.row()).kind != RowKind::Stream) continue;
    parts.push_back({lane, {0, lane.size()}});
    work += lane.size();
  }
  byStart_ = ScratchArray<EventId>(work);
  TotalsCounter counter(draft);
  const std::span<const EventKind> kinds = draft.nameKinds();
  mergeByStart(parts, [&](std::uint32_t part, const Event& event) {
    job.poll(indexOf(event.id));
    counter.count(parts[part].lane.row(), event);
    if (kinds[indexOf(event.name)] != EventKind::Kernel) return;
    counter.cover(parts[part].lane.row(), event.span());
    byStart_.append(event.id);
    ++launchCounts_[event.detail];
  });
  totals_ = counter.totals();
}

void KernelLists::listByName(const Trace& draft, const Job& job) {
  std::map<NameId, std::uint32_t> counts;
  for (std::size_t i = 0; i < launchCounts_.size(); ++i) {
    if (launchCounts_[i] > 0) counts[draft.launches()[i].name] += launchCounts_[i];
  }
  std::vector<std::uint32_t> kernelOf(draft.nameCount());
  std::uint32_t first = 0;
  for (const auto& [name, count] : counts) {
    kernelOf[indexOf(name)] = static_cast<std::uint32_t>(kernels_.size());
    kernels_.push_back({.events = {first, first}, .name = name});
    first += count;
  }
  const auto forEachKernel = [&](Shard shard, auto visit) {
    const IndexRange part = shard.of(byStart_.size());
    for (const EventId id : byStart_.span().subspan(part.first, part.size())) {
      job.poll(indexOf(id));
      const Event event = draft.event(id);
      visit(kernelOf[indexOf(event.name)], event);
    }
  };

  const std::vector<DurationSummary> summaries =
      summarizeGroups(shardCountFor(byStart_.size()), [&](Shard shard, DurationSummarizer& summarizer) {
        forEachKernel(shard, [&](std::uint32_t kernel, const Event& event) {
          summarizer.add(kernel, event.duration, {{}, event.id});
        });
      });
  for (std::size_t i = 0; i < kernels_.size(); ++i) kernels_[i].durations = summaries[i];

  byName_ = ScratchArray<EventId>::zeroed(byStart_.size());
  forEachKernel({}, [&](std::uint32_t kernel, const Event& event) {
    KernelRecord& record = kernels_[kernel];
    byName_[record.events.last++] = event.id;
    if (event.duration != record.durations.lowMedian) return;
    // Of the launches that took the median time, the nearest to the middle of the opening view is the best to show.
    const Time middle = busiest_.start + busiest_.length() / 2;
    const auto distance = [&](EventId id) { return std::abs((draft.event(id).start - middle).ns); };
    if (record.medianEvent == EventId::None || distance(event.id) < distance(record.medianEvent))
      record.medianEvent = event.id;
  });
}

void KernelLists::findBusiest(const Trace& draft, const Job& job) {
  const Duration wanted = totals_.kernelTime - totals_.kernelTime / 5;
  if (wanted.ns == 0 || totals_.kernelTime.ns >= kAllTime.end.ns) return;
  Duration held;
  Time end = kAllTime.start;
  std::size_t first = 0;
  for (const EventId id : byStart_) {
    job.poll(indexOf(id));
    const Event last = draft.event(id);
    held += last.duration;
    end = std::max(end, last.end());
    if (held < wanted) continue;
    Event leading = draft.event(byStart_[first]);
    for (; held - leading.duration >= wanted; leading = draft.event(byStart_[++first])) held = held - leading.duration;
    if (busiest_.empty() || end - leading.start < busiest_.length()) busiest_ = {leading.start, end};
  }
}

void KernelLists::expose(TraceColumns& columns) const {
  columns.kernelsByStart = Column<EventId>(byStart_.span());
  columns.kernelsByName = Column<EventId>(byName_.span());
  columns.launchCounts = Column<std::uint32_t>(launchCounts_);
  columns.kernels = Column<KernelRecord>(kernels_);
}

}  // namespace warpline
