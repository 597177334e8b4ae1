#include "timeline/sql/sql_query.h"

#include <sqlite3.h>

#include <chrono>

#include "timeline/analysis/reports.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/sql/query_result.h"
#include "timeline/sql/virtual_tables.h"

namespace warpline {
namespace {

constexpr const char* kReadOnly = "Queries can only read the trace.";

int authorize(void* /*user*/, int action, const char* first, const char* second, const char* /*database*/,
              const char* /*trigger*/) {
  const auto is = [](const char* word, std::string_view wanted) {
    return word != nullptr && lowerCase(word) == wanted;
  };
  const bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
  const bool computes = action == SQLITE_FUNCTION && !is(second, "load_extension") && !is(second, "fts3_tokenizer");
  // SQLite asks for the second when it sets up a function such as json_each().
  const bool describes =
      (action == SQLITE_PRAGMA && is(first, "table_info")) || (action == SQLITE_UPDATE && is(first, "sqlite_master"));
  return reads || computes || describes ? SQLITE_OK : SQLITE_DENY;
}

class Connection {
 public:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  Connection(const ReportRequest& request, const Job& job) : tables_{relationsOf(request, job), request, job} {
    constexpr int kStepsBetweenLooks = 10'000;
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(opened);
    check(status);
    check(createVirtualTables(opened, tables_));
    sqlite3_limit(opened, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, nullptr);
    // A misspelled "column" would otherwise be taken for text.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_set_authorizer(opened, authorize, nullptr);
    sqlite3_progress_handler(
        opened, kStepsBetweenLooks,
        [](void* waiting) { return static_cast<const Job*>(waiting)->isCanceled() ? 1 : 0; }, const_cast<Job*>(&job));
  }

  /// Null where `text` holds only space and comments. `text` moves on to what follows.
  Statement prepare(const char*& text) const {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(database_.get(), text, -1, &statement, &text));
    return {statement, sqlite3_finalize};
  }

  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    if (tables_.failure) std::rethrow_exception(tables_.failure);
    if (status == SQLITE_INTERRUPT) throw Canceled();
    const std::string message = toValidUtf8(sqlite3_errmsg(database_.get()));
    if (status == SQLITE_AUTH || contains(message, "not authorized") || contains(message, "may not be modified"))
      throw InputError(kReadOnly);
    std::vector<std::string> names;
    for (const auto& relation : tables_.relations) names.emplace_back(relation->name());
    for (const Report& report : reports()) {
      if (!report.isComparison) names.push_back(report.sqlName());
    }
    std::string remedy = message.starts_with("no such table") ? "The tables are " + joined(names, ", ") + "." : "";
    if (message.starts_with("no such column"))
      remedy = "To list a table's columns, run for example: PRAGMA table_info(kernels)";
    throw InputError("The query failed: " + message + ".", remedy);
  }

 private:
  VirtualTables tables_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> database_{nullptr, sqlite3_close_v2};
};

constexpr auto kExamples = std::to_array<ExampleQuery>({
    {"The slowest launches",
     "SELECT short_name, duration_ns, start_ns, stream, id, file\nFROM kernels ORDER BY duration_ns DESC LIMIT 20"},
    {"Kernel time by occupancy",
     "SELECT occupancy_percent, count(*) AS launches, sum(duration_ns) AS total_ns\nFROM kernels GROUP BY 1 ORDER BY "
     "total_ns DESC"},
    {"The longest in the queue, with their calls",
     "SELECT k.short_name, k.queued_ns, c.name AS call, c.thread, k.id, k.file\nFROM kernels k JOIN calls c ON c.id = "
     "k.call_id AND c.file = k.file\nORDER BY k.queued_ns DESC LIMIT 20"},
    {"Copies of pageable memory",
     "SELECT name, bytes, duration_ns, round(1.0 * bytes / duration_ns, 1) AS gb_per_s, id, file\nFROM copies WHERE "
     "'pageable' IN (source_memory, target_memory)\nORDER BY duration_ns DESC LIMIT 20"},
    {"Time spent waiting, by range",
     "SELECT r.name, count(*) AS waits, sum(c.duration_ns) AS total_ns\nFROM calls c JOIN ranges r ON r.start_ns <= "
     "c.start_ns AND r.end_ns >= c.end_ns\n"
     "  AND (r.file, r.process, r.thread) = (c.file, c.process, c.thread)\nWHERE c.name LIKE '%Synchronize%' GROUP BY "
     "1 ORDER BY total_ns DESC"},
    {"Operators by their input shapes",
     "SELECT r.name, a.value AS shapes, count(*) AS calls, sum(r.duration_ns) AS total_ns\n"
     "FROM arguments a JOIN ranges r USING (file, id) WHERE a.key = 'Input Dims'\nGROUP BY 1, 2 ORDER BY total_ns DESC "
     "LIMIT 50"},
    {"The threads that launch the most",
     "SELECT name, process, thread, kernels, kernel_time_ns\nFROM threads ORDER BY kernel_time_ns DESC LIMIT 10"},
    {"The tables and their columns",
     "SELECT t.name, group_concat(c.name, ', ') AS columns\nFROM sqlite_master t, pragma_table_info(t.name) c GROUP BY "
     "1"},
});

Connection::Statement prepareQuery(const Connection& connection, const std::string& query) {
  const char* rest = query.c_str();
  Connection::Statement statement = connection.prepare(rest);
  if (!statement) throw InputError("The query is empty.", "For example: SELECT name, duration_ns FROM kernels LIMIT 5");
  if (sqlite3_stmt_readonly(statement.get()) == 0) throw InputError(kReadOnly);
  if (connection.prepare(rest)) throw InputError("Give one statement at a time.");
  return statement;
}

/// Adds rows until the query ends or `isFull()`. True if there may be more.
template <typename IsFull>
bool fetchRows(const Connection& connection, sqlite3_stmt* statement, QueryResult& result, IsFull isFull) {
  int status = SQLITE_ROW;
  while (!isFull() && (status = sqlite3_step(statement)) == SQLITE_ROW) result.append(statement);
  if (status != SQLITE_ROW) connection.check(status);
  result.seal();
  return status == SQLITE_ROW;
}

}  // namespace

TablePtr runQuery(const ReportRequest& request, const std::string& query, const Job& job, std::uint64_t mostBytes) {
  const Connection connection(request, job);
  const Connection::Statement statement = prepareQuery(connection, query);
  const auto result = std::make_shared<QueryResult>(statement.get(), request.traces);
  if (fetchRows(connection, statement.get(), *result, [&] { return result->bytes() >= mostBytes; }))
    result->setNote("The query was stopped after " + formatCount(static_cast<std::int64_t>(result->rowCount()), "row") +
                    ". For all of them, use warpline sql.");
  return result;
}

void streamQuery(const ReportRequest& request, const std::string& query, const Job& job,
                 const std::function<void(const Table&)>& take) {
  constexpr std::size_t kMostRows = 2000;
  constexpr std::uint64_t kMostBytes = std::uint64_t{2} << 20;
  const Connection connection(request, job);
  const Connection::Statement statement = prepareQuery(connection, query);
  for (bool hasMore = true; hasMore;) {
    QueryResult batch(statement.get(), request.traces);
    // Rows that come slowly do not wait for the others.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    hasMore = fetchRows(connection, statement.get(), batch, [&] {
      return batch.rowCount() >= kMostRows || batch.bytes() >= kMostBytes ||
             std::chrono::steady_clock::now() > deadline;
    });
    take(batch);
  }
}

std::span<const ExampleQuery> exampleQueries() { return kExamples; }

}  // namespace warpline
