#include "timeline/analysis/reports.h"

#include <set>

#include "tests/support/catch.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"
#include "timeline/base/text.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("every report is a subcommand, and a SQL table with the same rows") {
  const std::string trace = dataFile("stalls.sqlite").string();
  std::set<std::string> names;
  for (const Report& one : reports()) {
    CAPTURE(one.sqlName());
    CHECK(names.insert(one.sqlName()).second);
    if (one.isComparison) continue;
    std::vector<std::string> words{std::string(one.command), trace};
    if (!one.by.empty()) words.insert(words.end(), {"--by", std::string(one.by)});
    const Json printed = one.describe == nullptr ? report(words) : Json::array({report(words)});
    const Json queried = report({"sql", trace, "SELECT * FROM " + one.sqlName()});
    REQUIRE(queried.size() == printed.size());
    CHECK_FALSE(run(words).out.empty());
    if (printed.empty()) continue;
    for (const auto& field : printed[0].items()) {
      if (!field.value().is_array()) CHECK(queried[0].at(field.key()) == field.value());
    }
  }
}

TEST_CASE("a report's table follows the scope, and joins with events") {
  const std::string trace = dataFile("contexts.sqlite").string();
  CHECK(report({"sql", trace, "--context", "2", "SELECT sum(count) AS n FROM STATS_BY_KERNEL"})[0]["n"] ==
        report({"info", trace, "--context", "2"})["kernels"]);
  CHECK(report({"sql", trace,
                "SELECT count(DISTINCT k.name) AS n FROM kernels k JOIN stats_by_kernel s ON k.name = s.name AND "
                "k.duration_ns = s.max_ns"})[0]["n"] == report({"stats", trace}).size());
  CHECK_THAT(run({"sql", trace, "SELECT * FROM step"}).err, mentions("arguments, info, stats_by_kernel"));
}

TEST_CASE("launches can show and be grouped by any field or argument") {
  const std::string ranks = dataFile("ranks").string();
  std::map<std::string, int> counts;
  for (const Json& row : report({"launches", ranks, "--group-by", "In msg nelems"}))
    counts[row["args.In msg nelems"].dump()] = row["count"];
  CHECK(counts["262656"] == 40);
  CHECK(counts["787968"] == 40);

  std::map<std::string, int> listed;
  for (const Json& row : report({"launches", ranks, "--show", "In msg nelems, grid_blocks"})) {
    ++listed[row["args.In msg nelems"].dump()];
    REQUIRE(row["grid_blocks"] == row["grid_x"].get<int>() * row["grid_y"].get<int>() * row["grid_z"].get<int>());
  }
  CHECK(listed == counts);
  CHECK_FALSE(report({"launches", ranks})[0].contains("grid_blocks"));
  CHECK(report({"launches", ranks, "--group-by", "rank"}).size() == 4);
  CHECK(report({"launches", ranks, "--group-by", "name"})[0]["total_ns"] == report({"stats", ranks})[0]["total_ns"]);
  CHECK_THAT(run({"launches", ranks, "--group-by", "bytes"}).err,
             mentions("no field 'bytes'") && mentions("args.In msg nelems"));
}

TEST_CASE("arguments follow the scope, and are exported") {
  const std::string ranks = dataFile("ranks").string();
  const auto count = [&](const std::string& rows, std::vector<std::string> words = {}) {
    words.insert(words.begin(), {"sql", ranks, "SELECT count(*) AS n FROM " + rows});
    return report(words)[0]["n"].get<std::size_t>();
  };
  const std::vector<std::string> scope{"--range", "load"};
  CHECK(count("arguments", scope) > 0);
  CHECK(count("arguments", scope) < count("arguments") / 2);
  CHECK(count("arguments WHERE file = 9") == 0);
  // The first is looked up by file and id, and the second is scanned.
  CHECK(count("kernels k CROSS JOIN arguments a ON a.file = k.file AND a.id = k.id") ==
        count("arguments a CROSS JOIN kernels k ON a.file = k.file AND a.id = k.id"));

  const Path folder = newPath("out");
  REQUIRE(run({"export", ranks, "--range", "load", "-o", folder}).status == ExitStatus::Done);
  const std::string csv = readFile(folder / "arguments.csv");
  CHECK(csv.starts_with("file,id,key,value\n"));
  CHECK(split(csv, '\n').size() == count("arguments", scope) + 1);
}

TEST_CASE("a JSON export of the first release opens whole") {
  const Json info = report({"info", dataFile("export_1.json")});
  const Json source = report({"info", dataFile("contexts.sqlite"), "--from", "1060ms", "--to", "1062ms"});
  for (const char* key : {"kernels", "kernel_time_ns", "linked_kernels", "copies", "copy_bytes"})
    CHECK(info[key] == source[key]);
  CHECK(info["kernels"] == 21);
}
