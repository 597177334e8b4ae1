#include "timeline/sql/virtual_tables.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "timeline/analysis/reports.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

struct TableHandle : sqlite3_vtab {
  VirtualTables* all = nullptr;
  const Relation* relation = nullptr;
};

struct CursorHandle : sqlite3_vtab_cursor {
  std::unique_ptr<RowCursor> rows;
  bool isAtEnd = true;
};

/// What each argument of a plan limits, as a letter of the plan's text.
enum Limit : char {
  kId = 'i',
  kFile = 'n',
  kStartFrom = 'f',
  kStartTo = 't',
  kStartAt = 'a',
  kEndFrom = 'e',
  kEqual = 'q'
};

template <typename Action>
int guarded(sqlite3_vtab* table, Action action) {
  try {
    action();
    return SQLITE_OK;
  } catch (...) {
    static_cast<TableHandle*>(table)->all->failure = std::current_exception();
    return SQLITE_ERROR;
  }
}

const Relation& relationNamed(VirtualTables& all, std::string_view given) {
  const std::string name = lowerCase(given);
  if (const auto found = std::ranges::find(all.relations, name, &Relation::name); found != all.relations.end())
    return **found;
  const Report& report = *std::ranges::find(reports(), name, &Report::sqlName);
  return *all.reports.emplace_back(
      relationOf(name, report.tabulate(requestFor(report, all.request, all.job), all.job)));
}

int connectTable(sqlite3* database, void* shared, int /*count*/, const char* const* words, sqlite3_vtab** table,
                 char** /*error*/) {
  auto* all = static_cast<VirtualTables*>(shared);
  const Relation* relation = nullptr;
  TableHandle unconnected{{}, all};
  if (guarded(&unconnected, [&] { relation = &relationNamed(*all, words[2]); }) != SQLITE_OK) return SQLITE_ERROR;
  std::vector<std::string> columns;
  for (const ColumnInfo& column : relation->columns())
    columns.push_back(fmt::format("{} {}", enclosed(column.key, '"'), sqlTypeOf(column.type)));
  const int status = sqlite3_declare_vtab(database, fmt::format("CREATE TABLE t({})", joined(columns, ", ")).c_str());
  if (status == SQLITE_OK) *table = new TableHandle{{}, all, relation};
  return status;
}

std::optional<Limit> limitOf(std::string_view column, unsigned char comparison) {
  const bool isEqual = comparison == SQLITE_INDEX_CONSTRAINT_EQ;
  const bool isLower = comparison == SQLITE_INDEX_CONSTRAINT_GT || comparison == SQLITE_INDEX_CONSTRAINT_GE;
  const bool isUpper = comparison == SQLITE_INDEX_CONSTRAINT_LT || comparison == SQLITE_INDEX_CONSTRAINT_LE;
  if (column == "id" && isEqual) return kId;
  if (column == "file" && isEqual) return kFile;
  if ((column == "correlation" || column == "call_id") && isEqual) return kEqual;
  if (column == "start_ns" && isEqual) return kStartAt;
  if (column == "start_ns" && isLower) return kStartFrom;
  // What ends by some time starts by then.
  if ((column == "start_ns" || column == "end_ns") && isUpper) return kStartTo;
  return column == "end_ns" && (isLower || isEqual) ? std::optional(kEndFrom) : std::nullopt;
}

/// SQLite still checks every condition itself, so a plan only has to narrow.
int choosePlan(sqlite3_vtab* table, sqlite3_index_info* info) {
  return guarded(table, [&] {
    const std::span<const ColumnInfo> columns = static_cast<TableHandle*>(table)->relation->columns();
    std::string plan;
    for (int i = 0; i < info->nConstraint; ++i) {
      const auto& constraint = info->aConstraint[i];
      const std::optional<Limit> limit = constraint.usable == 0 || constraint.iColumn < 0
                                             ? std::nullopt
                                             : limitOf(columns[constraint.iColumn].key, constraint.op);
      if (!limit || (limit == kEqual && contains(plan, std::string(1, kEqual)))) continue;
      plan.push_back(static_cast<char>(*limit));
      if (limit == kEqual) info->idxNum = constraint.iColumn;
      info->aConstraintUsage[i].argvIndex = static_cast<int>(plan.size());
    }
    const auto has = [&](Limit limit) { return plan.find(limit) != std::string::npos; };
    double rows = std::ranges::count(columns, "id", &ColumnInfo::key) > 0 ? 1e6 : 100;
    if (has(kStartFrom) || has(kEndFrom)) rows /= 2;
    if (has(kStartTo)) rows /= has(kStartFrom) || has(kEndFrom) ? 1e4 : 2;
    if (has(kEqual)) rows = 2;
    if (has(kId) || has(kStartAt)) rows = 1;
    info->estimatedCost = rows + 10;
    info->estimatedRows = static_cast<std::int64_t>(rows);
    info->idxStr = sqlite3_mprintf("%s", plan.c_str());
    info->needToFreeIdxStr = 1;
  });
}

void narrow(RowFilter& filter, char limit, int column, sqlite3_value* value) {
  const int type = sqlite3_value_numeric_type(value);
  // No comparison with NULL holds, and no file has this number.
  if (type == SQLITE_NULL) filter.file = -1;

  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return;
  // A real number is cut to a whole one, so the bounds leave a step to spare.
  const Duration step{1};
  const Time time = std::clamp(Time{sqlite3_value_int64(value)}, kAllTime.start + step * 4, kAllTime.end - step * 4);
  if (limit == kId) filter.id = time.ns;
  if (limit == kFile && !filter.file) filter.file = time.ns;
  if (limit == kEqual) filter.equal = {static_cast<std::size_t>(column), time.ns};
  if (limit == kStartFrom || limit == kStartAt) filter.starts.start = std::max(filter.starts.start, time - step);
  if (limit == kStartTo || limit == kStartAt) filter.starts.end = std::min(filter.starts.end, time + step * 2);
  if (limit == kEndFrom) filter.earliestEnd = std::max(filter.earliestEnd, time - step);
}

int startScan(sqlite3_vtab_cursor* base, int column, const char* plan, int count, sqlite3_value** values) {
  auto* cursor = static_cast<CursorHandle*>(base);
  return guarded(base->pVtab, [&] {
    RowFilter filter;
    for (int i = 0; i < count; ++i) narrow(filter, plan[i], column, values[i]);
    cursor->rows = static_cast<TableHandle*>(base->pVtab)->relation->open(filter);
    cursor->isAtEnd = !cursor->rows->next();
  });
}

int readCell(sqlite3_vtab_cursor* base, sqlite3_context* result, int column) {
  return guarded(base->pVtab, [&] {
    const Value value = static_cast<CursorHandle*>(base)->rows->value(static_cast<std::size_t>(column));
    if (const auto* whole = std::get_if<std::int64_t>(&value)) return sqlite3_result_int64(result, *whole);
    if (const auto* real = std::get_if<double>(&value)) return sqlite3_result_double(result, *real);
    if (std::holds_alternative<std::monostate>(value)) return sqlite3_result_null(result);
    const std::string text = exactText(value);
    sqlite3_result_text64(result, text.data(), text.size(), SQLITE_TRANSIENT,
                          SQLITE_UTF8);  // NOLINT(performance-no-int-to-ptr)
  });
}

sqlite3_module makeModule() {
  sqlite3_module module{};
  module.xCreate = module.xConnect = connectTable;
  module.xBestIndex = choosePlan;
  module.xDisconnect = module.xDestroy = [](sqlite3_vtab* table) {
    delete static_cast<TableHandle*>(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
    return guarded(table, [&] { *cursor = new CursorHandle{}; });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<CursorHandle*>(cursor);
    return SQLITE_OK;
  };
  module.xFilter = startScan;
  module.xNext = [](sqlite3_vtab_cursor* base) {
    auto* cursor = static_cast<CursorHandle*>(base);
    return guarded(base->pVtab, [&] { cursor->isAtEnd = !cursor->rows->next(); });
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) { return static_cast<CursorHandle*>(cursor)->isAtEnd ? 1 : 0; };
  module.xColumn = readCell;
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* key) {
    *key = static_cast<CursorHandle*>(cursor)->rows->key();
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

std::string_view sqlTypeOf(ColumnType type) {
  if (!isNumeric(type)) return type == ColumnType::Any ? "" : "TEXT";
  return type == ColumnType::Number || type == ColumnType::Percent ? "REAL" : "INTEGER";
}

int createVirtualTables(sqlite3* database, VirtualTables& tables) {
  static const sqlite3_module kModule = makeModule();
  std::string statements;
  for (const auto& relation : tables.relations) {
    // A module for each, since SQLite also offers every module as a table of that name.
    if (const int status = sqlite3_create_module(database, std::string(relation->name()).c_str(), &kModule, &tables);
        status != SQLITE_OK)
      return status;
    statements += fmt::format("CREATE VIRTUAL TABLE {0} USING {0};", relation->name());
  }
  // A report's table is its module alone, which SQLite connects on first use.
  for (const Report& report : reports()) {
    if (report.isComparison) continue;
    if (const int status = sqlite3_create_module(database, report.sqlName().c_str(), &kModule, &tables);
        status != SQLITE_OK)
      return status;
  }
  return sqlite3_exec(database, statements.c_str(), nullptr, nullptr, nullptr);
}

}  // namespace warpline
