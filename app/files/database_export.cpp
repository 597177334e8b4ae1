#include "app/files/database_export.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/files/detail_export.h"
#include "app/files/relation_rows.h"
#include "app/files/surroundings.h"
#include "timeline/sql/argument_relation.h"
#include "timeline/sql/virtual_tables.h"
#include "timeline/table/table_writer.h"

namespace warpline {
namespace {

SqlValue sqlValueOf(Value& value) {
  if (std::holds_alternative<std::vector<std::string>>(value)) value = exactText(value);
  if (const auto* text = std::get_if<std::string>(&value)) return std::string_view(*text);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole;
  return std::holds_alternative<double>(value) ? std::get<double>(value) : SqlValue();
}

/// A table with the columns of a relation.
class TableCopy {
 public:
  TableCopy(ExportWriter& database, const Relation& relation, std::string_view prefix = {})
      : database_(database), relation_(relation), row_(relation.columns().size()) {
    std::string columns;
    for (const ColumnInfo& column : relation.columns()) {
      const std::string_view type = sqlTypeOf(column.type);
      if (type == "TEXT" || type == "REAL") columns += type == "TEXT" ? '$' : '%';
      if (type.empty()) columns += '*';
      columns.append(column.key).append(" ");
    }
    table_ = database.create(std::string(prefix).append(relation.name()), columns);
  }

  void add(const RowFilter& filter, const Job& job) {
    forEachRow(relation_, filter, job, [this](std::vector<Value>& values) {
      std::ranges::transform(values, row_.begin(), sqlValueOf);
      database_.insert(table_, row_);
    });
  }

 private:
  ExportWriter& database_;
  const Relation& relation_;
  ExportWriter::TableId table_{};
  std::vector<SqlValue> row_;
};

/// `files` are the open traces, and then the files of counters that belong to them.
void writeFileTable(ExportWriter& database, const TraceSet& files) {
  const ExportWriter::TableId table = database.create(
      "files", "file $name $format $host rank world_size wall_clock_origin_ns launch_cost_ns $source_id");
  const auto ifKnown = [](bool isKnown, SqlValue value) { return isKnown ? value : SqlValue(); };
  // All times in the export are on the shared clock.
  const TraceFacts& first = files[TraceId{}].facts();
  const SqlValue origin = ifKnown(first.hasWallClock != 0, first.wallClockOrigin - files.clock(TraceId{}).offset.ns);
  for (const TraceId id : files.ids()) {
    const Trace& trace = files[id];
    const TraceFacts& facts = trace.facts();
    const std::string name = files.title(id);
    const std::string sourceId = fmt::format("{:016x}", facts.contentId);
    database.insert(table, {std::int64_t{indexOf(id)}, name, trace.format(),
                            ifKnown(facts.host != NameId::None, trace.fullName(facts.host)),
                            ifKnown(facts.rank >= 0, std::int64_t{facts.rank}),
                            ifKnown(facts.worldSize > 0, std::int64_t{facts.worldSize}), origin,
                            ifKnown(facts.launchCost.ns > 0, facts.launchCost.ns), sourceId});
  }
}

std::shared_ptr<const TraceSet> withCounterFiles(const std::shared_ptr<const TraceSet>& traces) {
  std::vector<OpenTrace> files = traces->members();
  for (const OpenTrace& member : traces->members()) std::ranges::copy(member.counterFiles, std::back_inserter(files));
  return files.size() == traces->size() ? traces : std::make_shared<const TraceSet>(std::move(files));
}

/// A file of counters has no times, so no scope applies to it. Its metrics are arguments.
void writeCounterFiles(ExportWriter& database, DetailExport& details, const std::shared_ptr<const TraceSet>& files,
                       std::size_t first, const Job& job) {
  if (first == files->size()) return;
  const std::unique_ptr<const Relation> relation = argumentRelation({files}, job);
  TableCopy arguments(database, *relation, "counter_");
  for (std::size_t i = first; i < files->size(); ++i) {
    const auto file = static_cast<std::int64_t>(i);
    details.add(ScopedEvents(*files, idAt<TraceId>(i), {}, job), file, {});
    arguments.add({.file = file}, job);
  }
}

/// The launch calls and ranges of the scope's work that lie outside it. The schema's own tables hold only the scope.
void writeOuterTables(ExportWriter& database, const ReportRequest& request, const Job& job) {
  ReportRequest whole = request;
  whole.scope = {};
  const std::vector<std::unique_ptr<const Relation>> relations = relationsOf(whole, job);
  const auto copyOf = [&](std::string_view name) {
    return TableCopy(database,
                     **std::ranges::find(relations, name, [](const auto& relation) { return relation->name(); }),
                     "outer_");
  };
  TableCopy calls = copyOf("calls");
  TableCopy ranges = copyOf("ranges");
  TableCopy arguments = copyOf("arguments");
  for (const ScopedEvents& events : resolveScope(*request.traces, request.scope, job)) {
    const auto addOuter = [&](const EventBits& needed, TableCopy& table) {
      for (std::uint32_t rank = 0; rank < needed.size(); ++rank) {
        const std::uint32_t id = needed.select(rank);
        if (events.takes(idAt<EventId>(id))) continue;
        for (TableCopy* copy : {&table, &arguments}) copy->add({.id = id, .file = indexOf(events.id())}, job);
      }
    };
    const Surroundings host = surroundingsOf(events, job);
    addOuter(host.calls, calls);
    addOuter(host.ranges, ranges);
  }
}

}  // namespace

void exportDatabase(const ReportRequest& request, const Path& target, const Job& job, std::string_view view) {
  ExportWriter database(target, view.empty() ? PathTrimmer() : PathTrimmer(absolutePathsIn(*request.traces)));
  for (const auto& relation : relationsOf(request, job)) TableCopy(database, *relation).add({}, job);
  const std::shared_ptr<const TraceSet> files = withCounterFiles(request.traces);
  writeFileTable(database, *files);
  DetailExport details(database, job);
  for (const ScopedEvents& events : resolveScope(*request.traces, request.scope, job))
    details.add(events, indexOf(events.id()), request.traces->clock(events.id()));
  writeCounterFiles(database, details, files, request.traces->size(), job);
  if (!request.scope.isWhole()) writeOuterTables(database, request, job);
  if (!view.empty()) database.insert(database.create("shared_view", "$json"), {view});
  database.commit();
}

}  // namespace warpline
