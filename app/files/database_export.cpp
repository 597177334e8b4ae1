#include "app/files/database_export.h"

#include <algorithm>

#include "app/files/relation_rows.h"
#include "app/files/surroundings.h"
#include "app/sqlite/database_writer.h"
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
  TableCopy(DatabaseWriter& database, const Relation& relation, std::string_view prefix = {})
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
  DatabaseWriter& database_;
  const Relation& relation_;
  DatabaseWriter::TableId table_{};
  std::vector<SqlValue> row_;
};

void writeFileTable(DatabaseWriter& database, const TraceSet& traces) {
  const DatabaseWriter::TableId table =
      database.create("files", "file $name $format $host rank world_size wall_clock_origin_ns");
  const auto ifKnown = [](bool isKnown, SqlValue value) { return isKnown ? value : SqlValue(); };
  // All times in the export are on the shared clock.
  const TraceFacts& first = traces[TraceId{}].facts();
  const SqlValue origin = ifKnown(first.hasWallClock != 0, first.wallClockOrigin - traces.clock(TraceId{}).offset.ns);
  for (const TraceId id : traces.ids()) {
    const Trace& trace = traces[id];
    const TraceFacts& facts = trace.facts();
    const std::string name = traces.title(id);
    database.insert(table, {std::int64_t{indexOf(id)}, name, trace.format(),
                            ifKnown(facts.host != NameId::None, trace.fullName(facts.host)),
                            ifKnown(facts.rank >= 0, std::int64_t{facts.rank}),
                            ifKnown(facts.worldSize > 0, std::int64_t{facts.worldSize}), origin});
  }
}

/// The launch calls and ranges of the scope's work that lie outside it. The schema's own tables hold only the scope.
void writeOuterTables(DatabaseWriter& database, const ReportRequest& request, const Job& job) {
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
  DatabaseWriter database(target);
  for (const auto& relation : relationsOf(request, job)) TableCopy(database, *relation).add({}, job);
  writeFileTable(database, *request.traces);
  if (!request.scope.isWhole()) writeOuterTables(database, request, job);
  if (!view.empty()) database.insert(database.create("shared_view", "$json"), {view});
  database.commit();
}

}  // namespace warpline
