#include "timeline/analysis/statistics/memory_stats.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "timeline/analysis/memory/live_memory.h"
#include "timeline/analysis/statistics/duration_fields.h"
#include "timeline/query/operator_names.h"
#include "timeline/table/event_fields.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

struct MemoryRow : GroupRecord {
  MemoryKind from = MemoryKind::Unknown;
  MemoryKind to = MemoryKind::Unknown;
  std::optional<std::int64_t> bytes;
  /// Of the transfers whose size is known.
  Duration sizedTime;
};

Emphasis emphasisOf(MemoryKind kind) { return kind == MemoryKind::Pageable ? Emphasis::Warning : Emphasis::Normal; }

bool hasTransfers(const TraceSet& traces) {
  return std::ranges::any_of(traces.members(), [](const OpenTrace& open) { return open.trace->transferCount() > 0; });
}

bool hasAllocations(const TraceSet& traces) {
  return std::ranges::any_of(traces.members(), [](const OpenTrace& open) {
    return !open.trace->allocations().empty() && !open.trace->isMemorySnapshot();
  });
}

template <bool (*HasOwners)(const TraceSet&)>
bool hasAllocationsAnd(const TraceSet& traces) {
  return hasAllocations(traces) && HasOwners(traces);
}

}  // namespace

TablePtr memoryTable(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  const std::vector<ScopedEvents> scope = resolveScope(traces, request.scope, job);
  std::map<std::tuple<SharedName, MemoryKind, MemoryKind>, std::size_t> groups;
  std::vector<MemoryRow> rows;
  const std::vector<DurationSummary> summaries = summarizeGroups(1, [&](Shard shard, DurationSummarizer& summarizer) {
    rows.assign(rows.size(), {});
    for (const ScopedEvents& events : scope) {
      const std::span<const EventKind> kinds = events.trace().nameKinds();
      events.forEachInShard(RowKind::Stream, shard, job, [&](const Event& event) {
        if (!isTransfer(kinds[indexOf(event.name)])) return;
        const Transfer& transfer = events.trace().transferOf(event);
        const std::tuple key(traces.shared(events.id(), event.name), transfer.source, transfer.target);
        const std::size_t group = groups.try_emplace(key, groups.size()).first->second;
        summarizer.add(group, event.duration, EventRef{events.id(), event.id});
        rows.resize(groups.size());
        MemoryRow& row = rows[group];
        row.from = transfer.source;
        row.to = transfer.target;
        if (transfer.bytes < 0) return;
        row.bytes = addSaturating({row.bytes.value_or(0)}, {transfer.bytes}).ns;
        row.sizedTime = addSaturating(row.sizedTime, event.duration);
      });
    }
  });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    static_cast<GroupRecord&>(rows[i]) = groupRecord(traces, summaries[i]);
    rows[i].target.isConfiguration = true;
  }
  rankByTotal(traces, rows);

  using enum ColumnType;
  using Memory = const MemoryRow&;
  std::vector<Field<MemoryRow>> fields = groupFieldsFor<MemoryRow>(request, "Operation", "Of copy time");
  fields.insert(fields.begin() + 2,
                {
                    {{"source_memory", "From", Text},
                     [](Memory m) { return memoryKindValue(m.from); },
                     [](Memory m) { return emphasisOf(m.from); }},
                    {{"target_memory", "To", Text},
                     [](Memory m) { return memoryKindValue(m.to); },
                     [](Memory m) { return emphasisOf(m.to); }},
                    {{"bytes", "Bytes", Bytes}, [](Memory m) { return valueOr(m.bytes); }},
                    {{"bytes_per_second", "Bandwidth", Bandwidth, Shown::Everywhere, "All bytes over all their time"},
                     [](Memory m) { return valueOr(bandwidthOf(m.bytes.value_or(kUnknown), m.sizedTime)); }},
                });
  return makeTable(std::move(fields), std::move(rows));
}

Report memoryReport() {
  return {.command = "stats",
          .by = "memory",
          .tabulate = memoryTable,
          .tab = ReportTab{
              .id = "memory",
              .title = "Copies",
              .keys = "Ctrl+4",
              .whenEmpty = "The trace has no copies or fills.",
              .sortKey = "total_ns",
              .isOffered = [](const TraceSet& traces) { return hasTransfers(traces) || hasAllocations(traces); },
              .groupings = {
                  {"", "Copies", nullptr},
                  {"operator", "Allocations by operator", liveMemoryBy<MemoryOwner::Operator>,
                   hasAllocationsAnd<hasOperators>},
                  {"module", "Allocations by module", liveMemoryBy<MemoryOwner::Module>, hasAllocationsAnd<hasModules>},
                  {"range", "Allocations by range", liveMemoryBy<MemoryOwner::Range>, hasAllocations}}}};
}

}  // namespace warpline
