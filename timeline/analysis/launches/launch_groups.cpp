#include "timeline/analysis/launches/launch_groups.h"

#include <unordered_map>

#include "timeline/analysis/statistics/duration_fields.h"
#include "timeline/base/units.h"
#include "timeline/table/field_sources.h"

namespace warpline {
namespace {

struct LaunchGroup : GroupRecord {
  Value value;
};

}  // namespace

TablePtr launchGroupTable(const ReportRequest& request, const EventField& field, const Job& job) {
  const TraceSet& traces = *request.traces;
  std::vector<LaunchGroup> rows;
  std::unordered_map<std::string, std::uint32_t> groups;
  FieldMemo<std::uint32_t> groupOf(request, field, [&](const Value& value) {
    // The number 5 and the text "5" are two values.
    const std::string key = static_cast<char>(value.index()) + exactText(value);
    if (const auto found = groups.find(key); found != groups.end()) return found->second;
    if (groups.size() < kMostLaunchGroups) {
      groups.emplace(key, rows.size());
      rows.emplace_back().value = value;
    } else {
      rows.resize(kMostLaunchGroups + 1);
    }
    return static_cast<std::uint32_t>(rows.size() - 1);
  });
  const std::vector<ScopedEvents> scope = resolveScope(traces, request.scope, job);
  const std::vector<DurationSummary> summaries = summarizeGroups(1, [&](Shard shard, DurationSummarizer& summarizer) {
    for (const ScopedEvents& events : scope) {
      events.forEachInShard(RowKind::Stream, shard, job, [&](const Event& event) {
        const EventRef ref{events.id(), event.id};
        if (events.trace().kindOf(event.name) == EventKind::Kernel) summarizer.add(groupOf(ref), event.duration, ref);
      });
    }
  });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    static_cast<GroupRecord&>(rows[i]) = groupRecord(traces, summaries[i]);
    rows[i].target.field = field.info.key;
    rows[i].target.isGroup = i < kMostLaunchGroups;
  }
  const std::string note = rows.size() > kMostLaunchGroups
                               ? "There are more than " + formatCount(kMostLaunchGroups, "value") +
                                     ". The launches with the others share a row without a value."
                               : "";
  rankByTotal(traces, rows);

  std::vector<Field<LaunchGroup>> fields = groupFieldsFor<LaunchGroup>(request, {});
  std::erase_if(fields, [](const Field<LaunchGroup>& one) { return one.info.type == ColumnType::Name; });
  ColumnInfo info{field.info.key, field.info.title, field.info.type, Shown::Everywhere, field.info.help};
  fields.insert(fields.begin(), {info, [keep = request.traces](const LaunchGroup& group) { return group.value; }});
  return makeTable(std::move(fields), std::move(rows), note);
}

}  // namespace warpline
