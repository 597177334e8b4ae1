#include <fmt/format.h>

#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/protobuf_traces.h"
#include "tests/support/traces.h"
#include "timeline/platform/folders.h"
#include "timeline/store/notes.h"

using namespace warpline;
using namespace warpline::test;

namespace {

Path exportOf(const Path& source, const std::string& ending, std::vector<std::string> scope = {}) {
  Path target = newPath("out" + ending);
  scope.insert(scope.begin(), {"export", source.string(), "-o", target.string()});
  REQUIRE(run(scope).status == ExitStatus::Done);
  return target;
}

Json answer(const Path& file, const std::string& query, std::vector<std::string> scope = {}) {
  scope.insert(scope.begin(), {"sql", file.string(), query});
  return report(scope);
}

/// Thread 2 launches for the range of thread 1, within a range of a library's; no thread is in the async range.
Path helperTrace() {
  return writeFile(
      R"([{"ph":"X","cat":"user_annotation","name":"backward","pid":9,"tid":1,"ts":0,"dur":30,"args":{"layer":3}},
{"ph":"X","cat":"user_annotation","scope":"cuBLAS","name":"gemm","pid":9,"tid":2,"ts":9,"dur":4},
{"ph":"b","cat":"io","name":"load","id":1,"pid":9,"ts":1},{"ph":"e","cat":"io","name":"load","id":1,"pid":9,"ts":60},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":2,"ts":10,"dur":2,"args":{"correlation":5}},
{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":50,"dur":5,"args":{"correlation":5}}])");
}

}  // namespace

TEST_CASE("an export opens with the same times, thread names, owners and arguments") {
  const std::string name = GENERATE("contexts.sqlite", "train_b16.sqlite", "two_processes.sqlite",
                                    "torch_stacks.json.gz", "jax_copies.xplane.pb");
  const std::string ending = GENERATE(".sqlite", ".json");
  const Path again = exportOf(dataFile(name), ending);
  for (const char* query :
       {"SELECT name, start_ns, duration_ns, queued_ns, stream, grid_x, registers, blocks_per_sm, waves FROM kernels "
        "ORDER BY 2, 1, 5",
        "SELECT name, start_ns, duration_ns, bytes, source_memory, target_memory FROM copies ORDER BY 2, 1",
        "SELECT name, short_name, kind, start_ns, duration_ns, thread FROM ranges ORDER BY 4, 5, 1, 6",
        "SELECT DISTINCT process, thread, t.name, process_name FROM threads t JOIN calls USING (process, thread) ORDER "
        "BY 1, 2",
        "SELECT name, kernels, kernel_time_ns FROM stats_by_range ORDER BY 1, 2",
        "SELECT key, value, count(*) FROM arguments WHERE id IN (SELECT id FROM ranges UNION SELECT id FROM kernels) "
        "GROUP BY 1, 2"}) {
    INFO(name << ending << " " << query);
    CHECK((answer(again, query) == answer(dataFile(name), query)));
  }
  CHECK(only(open(again)).facts().wallClockOrigin == only(open(dataFile(name))).facts().wallClockOrigin);
  CHECK(diagnostics(open(again)).empty());
}

TEST_CASE("an exported database is the trace that it was made from, and gets the same verdict") {
  const std::string name =
      GENERATE("contexts.sqlite", "stalls.sqlite", "graph_level.sqlite", "graph_branches.sqlite", "recording_1.sqlite",
               "bottlenecks_counters.sqlite", "torch_stacks.json.gz", "workloads/graph_steps_whole.sqlite",
               "workloads/idle_in_mpi.sqlite", "ncu_raw.csv");
  INFO(name);
  const Path again = exportOf(dataFile(name), ".sqlite");
  CHECK((outline(open(again)) == outline(open(dataFile(name)))));
  CHECK(only(open(again)).allocations().size() == only(open(dataFile(name))).allocations().size());
  CHECK(diagnostics(open(again), Severity::Info) == diagnostics(open(dataFile(name)), Severity::Info));
  CHECK(report({"info", again})["verdict"] == report({"info", dataFile(name)})["verdict"]);
  const std::string findings = "SELECT code, cost_ns, message, advice FROM findings";
  CHECK(answer(again, findings) == answer(dataFile(name), findings));
  CHECK(run({"predict", again, "--kernel", "*=0.5"}).out == run({"predict", dataFile(name), "--kernel", "*=0.5"}).out);
}

TEST_CASE("an exported database keeps the counters that were opened beside its trace") {
  const Path again = newPath("out.sqlite");
  REQUIRE(run({"export", dataFile("bottlenecks.sqlite"), dataFile("ncu_raw.csv"), "-o", again}).status ==
          ExitStatus::Done);
  CHECK(report({"counters", again}) == report({"counters", dataFile("bottlenecks.sqlite"), dataFile("ncu_raw.csv")}));
}

TEST_CASE("an export keeps a kernel's call and owners, also where those lie outside its scope") {
  const std::vector<std::string> scope =
      GENERATE(std::vector<std::string>(), std::vector<std::string>{"--from", "40us"},
               std::vector<std::string>{"--stream", "7"}, std::vector<std::string>{"--range", "backward"});
  const Path again = exportOf(helperTrace(), GENERATE(".sqlite", ".json"), scope);
  CHECK(answer(again, "SELECT name, count FROM stats_by_range WHERE kernels = 1 ORDER BY 1") ==
        Json::parse(R"([{"name": "backward", "count": 1}, {"name": "cuBLAS:gemm", "count": 1}])"));
  CHECK(answer(again, "SELECT start_ns FROM calls UNION ALL SELECT start_ns FROM kernels") ==
        Json::parse(R"([{"start_ns": 10000}, {"start_ns": 50000}])"));
  CHECK(attributesOf(open(again), "backward") == Texts{"i layer=3"});
}

TEST_CASE("a database of several ranks opens as those ranks") {
  const Path again = exportOf(dataFile("ranks"), ".sqlite");
  const std::string query =
      "SELECT rank, count(*), sum(duration_ns), count(call_id), min(start_ns) / 100000 FROM kernels GROUP BY 1";
  CHECK(answer(again, query).size() == 4);
  CHECK(answer(again, query) == answer(dataFile("ranks"), query));
}

TEST_CASE("the exports of the first release open") {
  const std::vector<std::string> scope{"--from", "1060ms", "--to", "1062ms"};
  const std::string query =
      "SELECT name, duration_ns, context, stream, registers, blocks_per_sm FROM kernels ORDER BY start_ns";
  REQUIRE_FALSE(answer(dataFile("contexts.sqlite"), query, scope).empty());
  for (const char* name : {"export_1.sqlite", "export_1.json"}) {
    CHECK(answer(dataFile(name), query) == answer(dataFile("contexts.sqlite"), query, scope));
    CHECK(diagnostics(open(dataFile(name))).empty());
  }
  for (const char* times : {"SELECT start_ns FROM kernels ORDER BY 1", "SELECT thread, name FROM threads ORDER BY 1"})
    CHECK(answer(dataFile("export_1.sqlite"), times) == answer(dataFile("contexts.sqlite"), times, scope));
}

TEST_CASE("an exported database with absurd values opens") {
  const Path exported = exportOf(writeFile(smallReport().pack()), ".sqlite");
  const std::string value =
      GENERATE("NULL", "-1", "2147483647", "9223372036854775807", "-9223372036854775807", "1e300", "'text'");
  for (const char* change : {"kernels SET start_ns",
                             "kernels SET duration_ns",
                             "kernels SET gpu",
                             "kernels SET grid_x",
                             "kernels SET shared_bytes",
                             "copies SET bytes",
                             "calls SET process",
                             "ranges SET short_name",
                             "arguments SET value",
                             "gpus SET compute_capability",
                             "gpus SET sms",
                             "files SET wall_clock_origin_ns",
                             "trace_rows SET parent",
                             "trace_rows SET number",
                             "trace_rows SET kind",
                             "trace_rows SET process_row",
                             "trace_lanes SET row",
                             "gpu_limits SET sms",
                             "other_events SET duration_ns",
                             "other_events SET record"}) {
    INFO(change << " = " << value);
    CHECK(run({"info", database(fmt::format("UPDATE {} = {}", change, value), exported)}).status == ExitStatus::Done);
  }
}

TEST_CASE("an export does not count beside the trace that it came from") {
  const Path exported = exportOf(dataFile("contexts.sqlite"), GENERATE(".sqlite", ".json"));
  CHECK(report({"info", exported.parent_path()})["kernels"] == 272);
  CHECK(report({"info", exported, dataFile("contexts.sqlite")})["kernels"] == 272);
  CHECK(report({"info", exported, dataFile("contexts_64regs.sqlite")})["kernels"] == 2 * 272);
  writeFile(readFile(exportOf(dataFile("contexts.sqlite"), ".sqlite")), exported.parent_path() / "again.sqlite");
  CHECK(report({"info", exported.parent_path()})["kernels"] == 272);
  writeFile(readFile(dataFile("contexts.sqlite")), exported.parent_path() / "run.sqlite");
  CHECK(report({"info", exported.parent_path()})["kernels"] == 272);
}

TEST_CASE("the shared file of the last release opens with its notes") {
  const Traces traces = open(dataFile("shared_1.sqlite"));
  CHECK(totals(traces).kernels > 0);
  CHECK(sharedNotesOf(*traces).bookmarks.at(0).note == "look here");
}

TEST_CASE("a folder of the cache opens without its traces, and a damaged file of it is named and kept") {
  const Path folder = newPath("cache");
  const Path before = cacheFolder();
  REQUIRE(run({"index", dataFile("ranks"), "--cache-dir", folder}).status == ExitStatus::Done);
  setEnvironmentVariable("WARPLINE_CACHE_DIR", before.string());
  CHECK(report({"stats", folder}) == report({"stats", dataFile("ranks")}));
  CHECK(report({"ranks", folder}).size() == 4);
  const Path cut =
      writeFile(readFile(*std::filesystem::directory_iterator(folder)).substr(0, 5000), newPath("a.warpline"));
  CHECK_THAT(run({"info", cut}).err, mentions("another version"));
  CHECK(std::filesystem::exists(cut));
}
