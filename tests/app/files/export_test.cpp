#include "app/files/export.h"

#include "importers/sqlite/database.h"
#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/statistics/range_stats.h"
#include "timeline/base/text.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("exported JSON imports again with the same kernel figures") {
  const std::string file = GENERATE("contexts.sqlite", "train_b16.sqlite", "two_processes.sqlite",
                                    "torch_stacks.json.gz", "jax.trace.json.gz");
  const Traces source = open(dataFile(file));
  const TimeRange extent = source->extent();
  for (const Scope& scope : {Scope(), Scope{.time = {extent.start + extent.length() / 2, extent.end}}}) {
    const Path target = newPath("part.json");
    exportScope({source, scope}, target, Existing::Refuse, Job());
    const TablePtr before = kernelTable({source, scope}, Job());
    const TablePtr after = kernelTable({open(target)}, Job());
    for (const ColumnInfo& column : before->columns()) {
      INFO(file << " " << column.key);
      // Its last digit depends on the order of the streams.
      if (column.key != "stddev_ns") CHECK(columnOf(after, column.key) == columnOf(before, column.key));
    }
    CHECK(diagnostics(open(target)).empty());
    if (scope.isWhole()) CHECK(totals(open(target)).linkedKernels == totals(source).linkedKernels);
  }
}

TEST_CASE("exported JSON keeps which range launched what") {
  const Traces source = open(dataFile("train_b16.sqlite"));
  const Path target = newPath("all.json");
  exportScope({source}, target, Existing::Refuse, Job());
  const std::int64_t kernels = sumOf(rangeTable({source}, Job()), "kernels", "backward");
  CHECK(kernels > 0);
  CHECK(sumOf(rangeTable({open(target)}, Job()), "kernels", "backward") == kernels);
}

TEST_CASE("the schema is exported as a database and as CSV files") {
  const ReportRequest request{open(dataFile("contexts.sqlite")), {.time = {{1'060'000'000}, {1'100'000'000}}}};
  const Path file = newPath("out.sqlite");
  exportScope(request, file, Existing::Refuse, Job());
  const std::string demand = "CREATE TABLE t (n CHECK (n)); INSERT INTO t SELECT count(*) = ";
  CHECK_NOTHROW(database(demand + "117 FROM kernels", file));
  CHECK_THROWS(database(demand + "272 FROM kernels", file));

  const Path folder = newPath("tables");
  exportScope(request, folder, Existing::Refuse, Job());
  CHECK(std::ranges::count(readFile(folder / "kernels.csv"), '\n') == 118);
  CHECK(std::distance(std::filesystem::directory_iterator(folder), {}) == 7);
}

TEST_CASE("an export replaces no file unasked, and never its source") {
  const Path source = writeFile(readFile(dataFile("contexts.sqlite")), newPath("run.sqlite"));
  const ReportRequest request{open(source)};
  for (const Path& target : {source, source.parent_path() / "." / "run.sqlite"})
    CHECK_THROWS_AS(exportScope(request, target, Existing::Replace, Job()), InputError);
  CHECK(readFile(source) == readFile(dataFile("contexts.sqlite")));

  const Path target = writeFile("mine", newPath(GENERATE("out.json", "out.sqlite", "calls.csv")));
  const Path given = target.extension() == ".csv" ? target.parent_path() : target;
  CHECK_THROWS_WITH(exportScope(request, given, Existing::Refuse, Job()), mentions("--force"));
  Job canceled;
  canceled.cancel();
  CHECK_THROWS_AS(exportScope(request, given, Existing::Replace, canceled), Canceled);
  CHECK(readFile(target) == "mine");
  CHECK(std::distance(std::filesystem::directory_iterator(target.parent_path()), {}) == 1);
  exportScope(request, given, Existing::Replace, Job());
  CHECK(readFile(target) != "mine");
}

TEST_CASE("an export into a missing folder names that folder") {
  const Path missing = newPath("missing");
  const ReportRequest request{open(dataFile("contexts.sqlite"))};
  CHECK_THROWS_WITH(exportScope(request, missing / "a.json", Existing::Refuse, Job()), mentions("There is no folder"));
  CHECK_THROWS_WITH(exportScope(request, missing / "csv", Existing::Refuse, Job()), mentions("Cannot make the folder"));
}

TEST_CASE("exported JSON keeps ranges of no thread, and migrations") {
  const Path target = newPath("again.json");
  const Path source = writeFile(R"([{"ph": "b", "cat": "a", "name": "load", "id": 1, "pid": 1, "tid": 1, "ts": 1},
    {"ph": "e", "cat": "a", "name": "load", "id": 1, "pid": 1, "tid": 2, "ts": 9},
    {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy Unified HtoD", "pid": 0, "tid": 7, "ts": 2, "dur": 1, "args": {"device": 0, "stream": 7}}])");
  exportScope({open(source)}, target, Existing::Refuse, Job());
  CHECK(columnOf(rangeTable({open(target)}, Job()), "total_ns") == Texts{"8000"});
  CHECK_THAT(outline(open(target)), mentions("Unified HtoD"));
}

TEST_CASE("an exported database has the tables, columns and rows of the first release's") {
  const Path target = newPath("out.sqlite");
  exportScope({open(dataFile("contexts.sqlite")), {.time = {{1'060'000'000}, {1'062'000'000}}}}, target,
              Existing::Refuse, Job());
  const auto rowsOf = [](const Path& path, const std::string& table, const std::string& columns) {
    Job job;
    Texts rows;
    Database(path, job).scan(table, columns, [&](const SqlRow& row) {
      for (std::size_t i = 0; i < split(columns, ' ').size(); ++i) rows.emplace_back(row.text(i));
    });
    return rows;
  };
  const Path old = dataFile("export_1.sqlite");
  const Texts schema =
      rowsOf(database("CREATE TABLE columns AS SELECT t.name AS name, group_concat('$' || c.name, ' ') AS list FROM "
                      "sqlite_master t, pragma_table_info(t.name) c WHERE t.name != 'columns' GROUP BY 1",
                      old),
             "columns", "$name $list");
  REQUIRE(schema.size() == 2 * 6);
  for (std::size_t i = 0; i < schema.size(); i += 2)
    CHECK(rowsOf(target, schema[i], schema[i + 1]) == rowsOf(old, schema[i], schema[i + 1]));
}
