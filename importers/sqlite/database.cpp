#include "importers/sqlite/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cmath>
#include <utility>

#include "importers/common/ordered_workers.h"
#include "importers/sqlite/database_file.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/base/time.h"

namespace warpline {
namespace {

constexpr std::int64_t kRowsPerBatch = 8192;

std::int64_t wholeNumber(sqlite3_value* value, int type) {
  if (type == SQLITE_FLOAT) {
    const double real = sqlite3_value_double(value);
    return std::abs(real) < 9e18 ? std::llround(real) : SqlRow::kNull;
  }
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return text == nullptr ? SqlRow::kNull : parseScaled(trimmed(text), 0).value_or(SqlRow::kNull);
}

std::string_view bytesOf(sqlite3_value* value, int type) {
  const void* data = type == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
  return {static_cast<const char*>(data), static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

std::string withType(sqlite3_value* value, int type) {
  // SQLite's own text has only 15 digits.
  if (type == SQLITE_FLOAT) return fmt::format("n{:.17e}", sqlite3_value_double(value));
  return (type == SQLITE_INTEGER ? "n" : "t") + std::string(bytesOf(value, type));
}

/// An aggregate function is handed a whole row at once, which is much faster than stepping and asking for each column.
void collectRow(sqlite3_context* context, int count, sqlite3_value** values) {
  RowBatch& batch = *static_cast<RowBatch*>(sqlite3_user_data(context));
  try {
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      const int type = sqlite3_value_type(values[i]);
      if (type == SQLITE_NULL) {
        batch.add(SqlRow::kNull);
      } else if (batch.typeOf(i) == '$') {
        batch.addText(bytesOf(values[i], type));
      } else if (batch.typeOf(i) == '%') {
        batch.addReal(sqlite3_value_double(values[i]));
      } else if (batch.typeOf(i) == '*') {
        batch.addText(withType(values[i], type));
      } else {
        batch.add(type == SQLITE_INTEGER ? sqlite3_value_int64(values[i]) : wholeNumber(values[i], type));
      }
    }
  } catch (const std::bad_alloc&) {
    sqlite3_result_error_nomem(context);
  }
}

}  // namespace

class Database::Connection {
 public:
  Connection(const std::string& uri, int mode, Job& job) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(uri.c_str(), &opened, mode | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(opened);
    check(status);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    constexpr int kStepsBetweenLooks = 100'000;
    sqlite3_progress_handler(
        opened, kStepsBetweenLooks, [](void* waiting) { return static_cast<Job*>(waiting)->isCanceled() ? 1 : 0; },
        &job);
    check(sqlite3_create_function(opened, "collect", -1, SQLITE_UTF8, &batch_, nullptr, collectRow,
                                  [](sqlite3_context*) {}));
    // A mapped file that shrinks would end the program.
    run("PRAGMA mmap_size = 0");
  }

  /// Reads `expressions`, whose types are as in RowBatch, from `source`.
  const RowBatch& collect(std::string_view types, std::string_view expressions, std::string_view source) {
    batch_.begin(types);
    run(fmt::format("SELECT collect({}) FROM {}", expressions, source));
    return batch_;
  }

  [[nodiscard]] RowBatch& batch() { return batch_; }

  std::optional<std::int64_t> number(std::string_view query) {
    const std::int64_t value = collect(" ", fmt::format("({})", query), "(SELECT 1)")[0][0];
    return value == SqlRow::kNull ? std::nullopt : std::optional(value);
  }

  std::vector<std::string> texts(std::string_view expression, std::string_view source) {
    std::vector<std::string> result;
    collect("$", expression, source).forEach([&result](const SqlRow& row) { result.emplace_back(row.text(0)); });
    return result;
  }

  /// The lowest and highest rowid. Nothing if the table is empty or has none.
  std::optional<std::pair<std::int64_t, std::int64_t>> rowIds(const std::string& table) {
    const std::string probe = fmt::format("SELECT _rowid_ FROM {} LIMIT 0", table);
    if (sqlite3_exec(handle_.get(), probe.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return std::nullopt;
    const std::optional<std::int64_t> lowest = number("SELECT min(_rowid_) FROM " + table);
    const std::optional<std::int64_t> highest = number("SELECT max(_rowid_) FROM " + table);
    if (!lowest || !highest || !kAllTime.contains({*lowest}) || !kAllTime.contains({*highest})) return std::nullopt;
    return std::pair(*lowest, *highest);
  }

 private:
  void run(const std::string& statement) {
    check(sqlite3_exec(handle_.get(), statement.c_str(), nullptr, nullptr, nullptr));
  }

  void check(int status) const {
    if (status == SQLITE_OK) return;
    if (status == SQLITE_INTERRUPT) throw Canceled();
    throw InputError(fmt::format("The database is damaged or cannot be read: {}.",
                                 oneLine(toValidUtf8(sqlite3_errmsg(handle_.get())), 200)),
                     "Copy or export it again.");
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, &sqlite3_close};
  RowBatch batch_;
};

Database::Database(const Path& path, Job& job) : job_(job) {
  if (hasLiveJournal(path)) {
    // Replaying a journal writes to the database and beside it, so that is done to a copy.
    uri_ = databaseUri(copyWithJournal(path, copy_.emplace().path()));
    Connection(uri_, SQLITE_OPEN_READWRITE, job).number("SELECT count(*) FROM sqlite_master");
  } else {
    refuseIfTruncated(path);
    uri_ = databaseUri(path) + "?immutable=1";
    file_ = File::openToRead(path);
  }
  Connection& connection = *connections_.emplace_back(std::make_unique<Connection>(uri_, SQLITE_OPEN_READONLY, job));
  // Views and virtual tables are left alone: reading one runs whatever the file's author wrote.
  for (std::string& name : connection.texts("name", "sqlite_master WHERE type = 'table' AND rootpage > 0")) {
    TableInfo& table = tables_[lowerCase(name)];
    const std::string quoted = enclosed(name, '\'');
    connection.collect("$  ", "name, cid, pk", fmt::format("pragma_table_info({})", quoted))
        .forEach([&](const SqlRow& row) {
          table.columns[lowerCase(row.text(0))] =
              row[2] == 0 ? std::optional(static_cast<std::size_t>(row[1])) : std::nullopt;
        });
    table.rootPage =
        connection
            .number(fmt::format("SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = {0} AND NOT EXISTS "
                                "(SELECT 1 FROM pragma_table_xinfo({0}) WHERE hidden OR name LIKE '_rowid_')",
                                quoted))
            .value_or(0);
    table.name = std::move(name);
  }
}

Database::~Database() = default;

const Database::TableInfo* Database::find(std::string_view table) const {
  const auto found = tables_.find(lowerCase(table));
  return found == tables_.end() ? nullptr : &found->second;
}

bool Database::has(std::string_view table) const { return find(table) != nullptr; }

bool Database::has(std::string_view table, std::string_view column) const {
  return has(table) && find(table)->columns.contains(lowerCase(column));
}

std::vector<std::string> Database::tables() const {
  std::vector<std::string> names;
  for (const auto& [key, table] : tables_) names.push_back(table.name);
  return names;
}

std::int64_t Database::countRows(std::string_view table) const {
  return has(table) ? connections_[0]->number("SELECT count(*) FROM " + enclosed(table, '"')).value_or(0) : 0;
}

bool Database::wasScanned(std::string_view table) const { return has(table) && find(table)->wasScanned; }

void Database::expect(const std::vector<std::string>& tables) {
  expectedRows_ = scannedRows_ = 0;
  for (const std::string& table : tables) {
    const auto ids = has(table) ? connections_[0]->rowIds(enclosed(table, '"')) : std::nullopt;
    if (ids)
      expectedRows_ += std::min<std::int64_t>(ids->second - ids->first, std::numeric_limits<std::uint32_t>::max()) + 1;
  }
}

std::optional<TablePages> Database::pagesOf(const TableInfo& table, const Selection& selection) const {
  if (!file_ || table.rootPage <= 0 || selection.types.find_first_of("$%*") != std::string::npos) return std::nullopt;
  std::vector<std::optional<std::size_t>> positions;
  for (const std::string& name : selection.names) {
    positions.push_back(name.empty() ? std::nullopt : table.columns.at(lowerCase(name)));
    if (!name.empty() && !positions.back()) return std::nullopt;
  }
  return TablePages(*file_, table.rootPage, positions);
}

void Database::scanWhere(std::string_view table, std::string_view columns, std::string_view condition,
                         const RowVisitor& visit) {
  if (!has(table)) return;
  tables_[lowerCase(table)].wasScanned = true;
  const Selection selection = select(table, columns);
  std::vector<std::string> expressions;
  expressions.reserve(selection.names.size());
  for (const std::string& name : selection.names) expressions.push_back(name.empty() ? "NULL" : enclosed(name, '"'));
  const std::string selected = joined(expressions, ", ");
  const std::string source = enclosed(table, '"');
  auto ids = connections_[0]->rowIds(source);
  if (ids && mostRows_ && (has(table, "start") || has(table, "timestamp") || has(table, "correlationId")))
    ids->second = std::min(ids->second, ids->first + *mostRows_ - 1);
  const std::size_t workers = ids && ids->second - ids->first > kRowsPerBatch ? workerCount() : 1;
  while (connections_.size() < workers)
    connections_.push_back(std::make_unique<Connection>(uri_, SQLITE_OPEN_READONLY, job_));
  std::optional<std::int64_t> next = ids ? ids->first : 0;
  std::vector<std::string> parts(workers, fmt::format("{} WHERE {}", source, condition));
  std::vector<std::optional<TablePages>> pages(
      workers, ids && condition == "1" ? pagesOf(*find(table), selection) : std::nullopt);
  std::vector<std::pair<std::int64_t, std::int64_t>> rows(workers);
  const auto read = [&](std::size_t worker) {
    RowBatch& batch = connections_[worker]->batch();
    batch.begin(selection.types);
    if (!pages[worker] || !pages[worker]->read(rows[worker].first, rows[worker].second, batch))
      connections_[worker]->collect(selection.types, selected, parts[worker]);
  };
  runOrdered(workers, {.take =
                           [&](std::size_t worker) {
                             if (!next) return false;
                             const std::int64_t first = *std::exchange(next, std::nullopt);
                             if (!ids) return true;
                             const std::int64_t end = std::min(first + kRowsPerBatch, ids->second + 1);
                             rows[worker] = {first, end};
                             parts[worker] = fmt::format("{} WHERE _rowid_ >= {} AND _rowid_ < {} AND {}", source,
                                                         first, end, condition);
                             // A damaged tree could lead back to rows that were read already.
                             const auto found = connections_[worker]->number(
                                 fmt::format("SELECT min(_rowid_) FROM {} WHERE _rowid_ >= {}", source, end));
                             if (found && *found >= end && *found <= ids->second) next = found;
                             return true;
                           },
                       .work = read,
                       .commit =
                           [&](std::size_t worker) {
                             const RowBatch& batch = connections_[worker]->batch();
                             batch.forEach(visit);
                             if (expectedRows_ == 0) return job_.throwIfCanceled();
                             scannedRows_ += static_cast<std::int64_t>(batch.size());
                             job_.report(static_cast<double>(scannedRows_) / static_cast<double>(expectedRows_));
                           }});
}

}  // namespace warpline
