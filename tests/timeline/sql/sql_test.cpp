#include <fmt/format.h>

#include <future>

#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/analysis/launches/launch_table.h"
#include "timeline/base/text.h"
#include "timeline/sql/sql_query.h"

using namespace warpline;
using namespace warpline::test;

namespace {

TablePtr ask(const std::string& query, const Scope& scope = {}, std::string_view file = "contexts.sqlite") {
  return runQuery({open(dataFile(file)), scope}, query, Job());
}

std::string answer(const std::string& query, const Scope& scope = {}) {
  const TablePtr table = ask(query, scope);
  return columnOf(table, table->columns()[0].key).at(0);
}

}  // namespace

TEST_CASE("the tables hold the trace's figures, within the scope") {
  CHECK(answer("SELECT count(*) || ' ' || sum(duration_ns) FROM kernels") == "272 15726954");
  CHECK(answer("SELECT sum(bytes) FROM copies WHERE kind = 'copy'") == "176160768");
  CHECK(answer("SELECT count(*) FROM kernels k JOIN calls c ON c.id = k.call_id") == "272");
  CHECK(answer("SELECT compute_capability || ' ' || sms FROM gpus") == "9.0 132");
  CHECK(answer("SELECT count(*) FROM kernels", {.time = {{1'060'000'000}, {1'100'000'000}}}) == "117");
}

TEST_CASE("the schema keeps the columns that programs rely on") {
  const auto columnsOf = [](const std::string& table) {
    std::string keys;
    for (const TablePtr result = ask("SELECT * FROM " + table); const ColumnInfo& column : result->columns())
      keys += std::string(column.key) + " ";
    return keys;
  };
  CHECK(columnsOf("copies") ==
        "short_name name id start_ns duration_ns queued_ns rank process gpu context stream call_id correlation kind "
        "bytes source_memory target_memory end_ns file bytes_per_second source_file line source_function range ");
  CHECK(columnsOf("arguments") == "file id key value ");
  CHECK(columnsOf("calls") == "short_name name id start_ns duration_ns rank process thread correlation end_ns file ");
  CHECK(columnsOf("ranges") == "short_name name id start_ns duration_ns rank process thread kind depth end_ns file ");
  CHECK(columnsOf("threads") == "process thread name process_name events kernels kernel_time_ns rank file ");
  CHECK(columnsOf("gpus") == "gpu name compute_capability sms memory_bytes kernels kernel_time_ns rank file ");
  const TablePtr launches = launchTable({open(dataFile("contexts.sqlite"))}, Job());
  const TablePtr kernels = ask("SELECT * FROM kernels ORDER BY start_ns");
  CHECK(columnsOf("kernels").ends_with(" range class operator module step "));
  for (const ColumnInfo& column : launches->columns()) {
    INFO(column.key);
    if (column.shown != Shown::ForPeople && !column.key.starts_with("args."))
      CHECK(columnOf(kernels, column.key) == columnOf(launches, column.key));
  }
}

TEST_CASE("conditions that use the index give what a scan gives") {
  const std::string table = GENERATE("kernels", "calls", "ranges");
  const std::string column = GENERATE("start_ns", "end_ns", "id");
  const std::string value = answer("SELECT " + column + " FROM " + table + " ORDER BY 1 LIMIT 1 OFFSET 40");
  const std::string count = "SELECT count(*) FROM " + table + " WHERE ";
  for (const std::string& limit : {value, value + ".5", "'" + value + "'", std::string("NULL"), std::string("1e30")}) {
    for (const char* comparison : {"<", "<=", "=", ">=", ">"}) {
      const std::string condition = comparison + limit;
      INFO(column << condition);
      // No index can serve a cast.
      CHECK(answer((count + column).append(condition)) ==
            answer((count + "CAST(").append(column).append(" AS INTEGER)").append(condition)));
    }
  }
}

TEST_CASE("a join on an id gives what a scan gives, and does not read a table for each row") {
  for (const auto& [left, right] : {std::pair("k.correlation", "c.correlation"), {"k.call_id", "c.id"}}) {
    for (const char* tables :
         {"kernels k CROSS JOIN calls c", "calls c CROSS JOIN kernels k", "calls c LEFT JOIN kernels k"}) {
      const std::string query = fmt::format("SELECT count(*) || ' ' || sum(k.id * c.id) FROM {} ON ", tables);
      INFO(query << left);
      CHECK(answer(fmt::format("{}{} = {}", query, left, right)) ==
            answer(fmt::format("{}{} + 0 = {} + 0", query, left, right)));
      const TablePtr plan = ask(fmt::format("EXPLAIN QUERY PLAN {}{} = {}", query, left, right));
      const std::string inner = columnOf(plan, "detail").at(1);
      CHECK((contains(inner, ":q") || contains(inner, ":i")));
    }
  }
}

TEST_CASE("a query can only read") {
  const Path outside = newPath();
  const std::string query =
      GENERATE("DELETE FROM kernels", "DROP TABLE kernels", "CREATE TABLE t (a)", "ATTACH '@' AS a", "VACUUM INTO '@'",
               "SELECT load_extension('@')", "PRAGMA writable_schema = 1", "SELECT 1; SELECT 2", "SELECT nonsense", "");
  const std::size_t mark = query.find('@');
  INFO(query);
  CHECK_THROWS_AS(ask(mark == std::string::npos ? query : std::string(query).replace(mark, 1, outside.string())),
                  InputError);
  CHECK_FALSE(std::filesystem::exists(outside));
}

TEST_CASE("an endless query can be canceled") {
  Job job;
  const Traces traces = open(dataFile("contexts.sqlite"));
  std::future<TablePtr> result = std::async(std::launch::async, [&] {
    return runQuery({traces}, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n",
                    job);
  });
  CHECK(result.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
  job.cancel();
  CHECK_THROWS_AS(result.get(), Canceled);
}

TEST_CASE("every example runs on every format, and has rows on a training run") {
  for (const ExampleQuery& example : exampleQueries()) {
    INFO(example.title);
    const bool needsShapes = example.query.find("Input Dims") != std::string_view::npos;
    CHECK(ask(std::string(example.query), {}, needsShapes ? "torch_stacks.json.gz" : "train_b16.sqlite")->rowCount() >
          0);
    for (const char* file : {"torch_stacks.json.gz", "jax.trace.json.gz", "graph_level.sqlite"})
      CHECK_NOTHROW(ask(std::string(example.query), {}, file));
  }
}

TEST_CASE("a row with an id is an event") {
  const Traces traces = open(dataFile("contexts.sqlite"));
  CHECK(ask("SELECT id FROM kernels WHERE short_name = 'warm_up' ORDER BY id")->target(0).event ==
        eventNamed(traces, "warm_up"));
  CHECK_FALSE(ask("SELECT 999999999 AS id")->target(0).event);
}
