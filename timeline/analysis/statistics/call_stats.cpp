#include "timeline/analysis/statistics/call_stats.h"

#include "timeline/analysis/statistics/duration_fields.h"
#include "timeline/table/report.h"

namespace warpline {

TablePtr apiTable(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  const std::vector<ScopedEvents> scope = resolveScope(traces, request.scope, job);
  std::vector<std::uint32_t> groupOf(traces.nameCount());
  for (std::uint32_t name = 0, groups = 0; name < groupOf.size(); ++name) {
    if (traces.kindOf(idAt<SharedName>(name)) == EventKind::Call) groupOf[name] = groups++;
  }
  const std::vector<DurationSummary> summaries =
      summarizeGroups(shardCountFor(scope), [&](Shard shard, DurationSummarizer& summarizer) {
        for (const ScopedEvents& events : scope) {
          events.forEachInShard(RowKind::Calls, shard, job, [&](const Event& call) {
            summarizer.add(groupOf[indexOf(traces.shared(events.id(), call.name))], call.duration,
                           EventRef{events.id(), call.id});
          });
        }
      });
  std::vector<GroupRecord> rows;
  rows.reserve(summaries.size());
  for (const DurationSummary& summary : summaries) {
    if (summary.count > 0) rows.push_back(groupRecord(traces, summary));
  }
  rankByTotal(traces, rows);
  return makeTable(groupFields(request, "Call", "Of call time"), std::move(rows));
}

Report apiReport() {
  return {.command = "stats",
          .by = "api",
          .tabulate = apiTable,
          .tab = ReportTab{.id = "api",
                           .title = "Calls",
                           .keys = "Ctrl+3",
                           .sortKey = "total_ns",
                           .isOffered = hasEventsOn<RowKind::Calls>}};
}

}  // namespace warpline
