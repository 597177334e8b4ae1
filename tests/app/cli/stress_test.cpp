#include <fmt/format.h>

#include "importers/open_trace.h"
#include "tests/support/catch.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/stand_in.h"
#include "tests/support/traces.h"
#include "timeline/sql/sql_query.h"

using namespace warpline;
using namespace warpline::test;

namespace {

namespace fs = std::filesystem;

constexpr const char* kEndless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";

}  // namespace

TEST_CASE("a file that changes while it is read is refused as that") {
  const Path file = writeFile("NVIDIA Tegra Profiler Report 1.U3w[END]", newPath("run.nsys-rep"));
  Job job;
  CHECK_THROWS_WITH(openTrace(file, {standIn(GENERATE("grow export", "empty exit 1"), file)}, job),
                    mentions("changed while it was being read"));
}

TEST_CASE("what a killed program left is counted and cleared, but not the work of one that runs") {
  const Path cache = newPath().parent_path();
  // No process has an id this large.
  writeFile("12345", cache / "abc.warpline.99999999-1.part");
  const Path live = writeFile("1", unfinishedName(cache / "abc.warpline"));
  CHECK(report({"cache", "--cache-dir", cache}).at("bytes") == 5);
  CHECK(report({"cache", "--cache-dir", cache, "--clear"}).at("bytes") == 0);
  CHECK(fs::exists(live));
  const Path left = writeFile("1", cache / "out.json.99999999-1.part");
  run({"export", dataFile("contexts.sqlite"), "-o", cache / "out.json"});
  CHECK_FALSE(fs::exists(left));
}

TEST_CASE("every export says what it leaves out, and - is standard output") {
  for (int time = 0; time < 2; ++time) {
    const Outcome outcome = run({"export", dataFile("graph_level.sqlite"), "-o", "-"});
    CHECK_THAT(outcome.err, mentions("leaves out 10 whole graphs"));
    CHECK(totals(open(writeFile(outcome.out))).kernels == 50);
  }
  CHECK_FALSE(fs::exists("-"));
}

TEST_CASE("no format passes a name's control characters to the terminal") {
  const std::string trace =
      writeFile(R"([{"ph":"X","cat":"kernel","name":"a\u001b[2J\u009b\r\u007fb","pid":0,"tid":7,"ts":1,"dur":1}])")
          .string();
  for (const char* format : {"table", "csv", "json"})
    CHECK(run({"stats", trace, "--format", format}).out.find_first_of("\x1B\x9B\r\x7F") == std::string::npos);
  CHECK_THAT(run({"stats", trace, "--format", "csv"}).out, mentions(R"(a\x1b[2J\x9b\x0d\x7fb)"));
  CHECK(report({"stats", trace}).at(0).at("name") ==
        "a\x1B[2J\xC2\x9B\r\x7F"
        "b");
}

TEST_CASE("an endless query prints rows, and stops when its reader does") {
  std::string out;
  const Console console{[&out](std::string_view text) {
                          if ((out += text).size() > 100'000) throw std::runtime_error("the reader has gone");
                        },
                        [](std::string_view /*text*/) {}};
  CHECK(runCommandLine({"sql", dataFile("contexts.sqlite").string(), kEndless, "--format", "csv"}, console) ==
        ExitStatus::BadInput);
  CHECK_THAT(out, mentions("i\n1\n2\n") && mentions("\n2000\n2001\n"));
  CHECK(report({"sql", dataFile("contexts.sqlite"), kEndless + std::string(" LIMIT 4000")}).size() == 4000);
  CHECK_THAT(runQuery({open(dataFile("contexts.sqlite"))}, kEndless, Job(), 17'000)->note(),
             mentions("stopped after 1,000 rows"));
}

TEST_CASE("a small gzip file that unpacks to filler is refused") {
  const auto [head, filler] =
      GENERATE(table<std::string, std::string>({{"", " "}, {R"({"traceEvents": [)", " "}, {"[", R"({"ph":"M"},)"}}));
  std::string text;
  while (text.size() < (1 << 20)) text += filler;
  const std::string member = gzipped(text);
  std::string packed = gzipped(head);
  for (int i = 0; i < 4096; ++i) packed += member;
  CHECK_THROWS_WITH(open(writeFile(packed)), mentions("without one event"));
}

TEST_CASE("a wait is named after its call, and a fast clock is not negative") {
  const Traces stalls = open(dataFile("stalls.sqlite"));
  int syncs = 0;
  for (std::size_t i = 0; i < only(stalls).eventCount(); ++i)
    syncs += only(stalls).shortName(only(stalls).nameOf(idAt<EventId>(i))) == "Stream sync" ? 1 : 0;
  CHECK(syncs == 500);
  CHECK_THAT(outline(open(database(R"(CREATE TABLE StringIds (id, value);
    CREATE TABLE TARGET_INFO_GPU_METRICS AS SELECT 256 typeId, 1 metricId, 'GPC Clock [MHz]' metricName;
    CREATE TABLE GPU_METRICS AS SELECT 10 timestamp, 256 typeId, 1 metricId, -1794967296 value)"))),
             mentions("GPC Clock 10=2500000000"));
}

TEST_CASE("an offset between the clocks is no time in the queue") {
  std::string sql;
  for (const char* table : {"KERNEL", "MEMCPY", "MEMSET"})
    sql += fmt::format("UPDATE CUPTI_ACTIVITY_KIND_{} SET start = start + 132e9, end = end + 132e9;", table);
  CHECK(report({"launches", database(sql, dataFile("contexts.sqlite"))}).at(0).at("queued_ns").is_null());
}
