#include "timeline/analysis/call_stats.h"

#include "timeline/analysis/duration_fields.h"

namespace warpline {

TablePtr apiTable(const Question& question, const Job& job) {
  const TraceSet& traces = *question.traces;
  const std::vector<ScopedEvents> scope = resolveScope(traces, question.scope, job);
  GroupNumbers groupOf(traces.nameCount());
  const std::vector<DurationSummary> summaries = summarizeGroups([&](auto add) {
    for (const ScopedEvents& events : scope) {
      events.forEach(RowKind::Calls, job, [&](RowId /*row*/, const Event& call) {
        add(groupOf(indexOf(traces.shared(events.id(), call.name))), call.duration, EventRef{events.id(), call.id});
      });
    }
  });
  std::vector<GroupRecord> rows;
  rows.reserve(summaries.size());
  for (const DurationSummary& summary : summaries) rows.push_back(groupRecord(traces, summary));
  rankByTotal(traces, rows);
  return makeTable(groupFields(question, "Call"), std::move(rows));
}

}  // namespace warpline
