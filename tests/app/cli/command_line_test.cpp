#include <nlohmann/json.hpp>

#include <sstream>

#include "app/cli/command.h"
#include "tests/support/catch.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"
#include "timeline/platform/folders.h"

using namespace warpline;
using namespace warpline::test;

namespace {

void checkFields(const Json& got, const char* expected) {
  const Json fields = Json::parse(expected);
  for (const auto& field : fields.items())
    CHECK(std::pair(field.key(), got.at(field.key()).dump()) == std::pair(field.key(), field.value().dump()));
}

std::string sample() { return dataFile("contexts.sqlite").string(); }

}  // namespace

TEST_CASE("reports have the fields that programs rely on") {
  checkFields(
      report({"info", sample()}),
      R"({"format":"nsys","kernels":272,"kernel_time_ns":15726954,"kernel_busy_ns":15100238,"linked_kernels":272,
    "contexts_with_kernels":3,"streams_with_kernels":5,"copies":42,"copy_bytes":176160768,"diagnostics":[]})");
  checkFields(
      report({"stats", sample()})[2],
      R"({"short_name":"sph::forces","count":40,"total_ns":1206323,"min_ns":29984,"median_ns":30143.5,"max_ns":30528})");
  checkFields(report({"launches", sample()})[0],
              R"({"short_name":"warm_up","duration_ns":704,"rank":null,"process":782,"gpu":0,"context":1,"stream":7,
    "grid_x":1,"block_z":1,"registers":16,"shared_bytes":0,"blocks_per_sm":32,"occupancy_percent":50,"limiters":["blocks"]})");
  checkFields(report({"occupancy", "--cc", "sm_90", "--threads", "256", "--registers", "32", "--shared", "64K"}),
              R"({"blocks_per_sm":3,"occupancy_percent":37.5,"limiters":["shared_memory"]})");
  CHECK(report({"launches", sample(), "--from", "1.06s", "--to", "1100000000"}).size() == 117);
}

TEST_CASE("an undescribed GPU has no occupancy until one is assumed") {
  const std::string jax = dataFile("jax.trace.json.gz").string();
  CHECK(report({"launches", jax})[0]["blocks_per_sm"].is_null());
  CHECK(report({"launches", jax, "--assume-cc", "9.0"})[0]["blocks_per_sm"].is_number());
}

TEST_CASE("wrong usage and bad input end with status 2 and the cause") {
  using Words = std::vector<std::string>;
  const auto [arguments, words] = GENERATE(table<Words, std::string>(
      {{{"stat", sample()}, "neither a command nor a file"},
       {{"stats"}, "FILE"},
       {{"stats", "/no/such"}, "no such file"},
       {{"stats", sample(), "--by", "color"}, "--by"},
       {{"stats", sample(), "--range", "stpe"}, "step"},
       {{"info", sample(), "--from", "soon"}, "not a time"},
       {{"occupancy", "--cc", "4.2", "--threads", "1", "--registers", "1"}, "12.1"},
       {{"occupancy", "--cc", "9.0", "--threads", "0", "--registers", "1"}, "Threads per block"}}));
  const Outcome outcome = run(arguments);
  CHECK(outcome.status == ExitStatus::BadInput);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, mentions(words));
}

TEST_CASE("a batch may come as a spreadsheet saves it") {
  const std::string text =
      GENERATE(as<std::string>(),
               "compute_capability,block_threads,registers,dynamic_shared\n# a note\n9.00E+00,256,32,6.5536E+04",
               "\xEF\xBB\xBFsep=;\r\nMy launches;;\r\n\r\nRegisters;Compute Capability;Block Threads;Dynamic "
               "Shared;Note\r\n32;9,0;256,00;65.536;\"a;\nb\"\r\n;;;\r\n",
               "compute_capability\tblock_threads\tregisters\tshared_bytes\r9\t 256 \t\"32\"\t\"65,536\"\r");
  const Json answers = report({"occupancy", "--batch", writeFile(text)});
  REQUIRE(answers.size() == 1);
  checkFields(answers[0], R"({"blocks_per_sm":3,"shared_bytes":65536})");
  CHECK_THAT(
      run({"occupancy", "--batch", writeFile("compute_capability,block_threads,registers\n\n9.0,25.5,32\n")}).err,
      mentions("line 3: block_threads is '25.5'"));
}

TEST_CASE("a spreadsheet's error in a batch is not taken for a comment") {
  CHECK_THAT(run({"occupancy", "--batch", writeFile("compute_capability,block_threads,registers\n#REF!,256,32\n")}).err,
             mentions("line 2: '#REF!'"));
}

TEST_CASE("index fills a cache folder past a bad file, and cache shows and clears it") {
  const std::string usual = cacheFolder().string();
  const std::string folder = newPath("ranks").string();
  const Outcome indexed =
      run({"index", sample(), "/no/such", dataFile("stalls.sqlite"), "--cache-dir", folder, "--jobs", "2"});
  setEnvironmentVariable("WARPLINE_CACHE_DIR", usual);
  CHECK(indexed.status == ExitStatus::BadInput);
  CHECK_THAT(indexed.err, mentions("/no/such"));
  CHECK(report({"cache", "--cache-dir", folder})["traces"] == 2);
  CHECK(report({"cache", "--cache-dir", folder, "--clear"})["bytes"] == 0);
}

TEST_CASE("a damaged cache is rebuilt without a wrong or repeated line") {
  const std::vector<std::string> arguments{"launches", writeFile(readFile(dataFile("train_b16.sqlite"))).string(),
                                           "--format", "csv"};
  const std::string expected = run(arguments).out;
  const Path store = only(open(arguments[1])).store();
  const std::string intact = readFile(store);
  for (std::size_t at = 100; at < intact.size(); at += 65536) {
    std::string damaged = intact;
    damaged[at] ^= 1;
    writeFile(damaged, store);
    REQUIRE((run(arguments).out == expected));
  }
}

TEST_CASE("idle, findings and steps have the fields that programs rely on") {
  const std::string stalls = dataFile("stalls.sqlite").string();
  const Json info = report({"info", stalls});
  std::int64_t idle = 0;
  for (const Json& cause : report({"idle", stalls})) idle += cause.at("total_ns").get<std::int64_t>();
  CHECK(info.at("idle_ns") == idle);
  CHECK(info.at("gpu_wall_ns") == idle + info.at("kernel_busy_ns").get<std::int64_t>());
  CHECK(info.at("findings").at(0).at("code") == report({"findings", stalls}).at(0).at("code"));
  const std::string train = dataFile("train_b16.sqlite").string();
  checkFields(report({"steps", train}).at(0), R"({"kind":"warm_up"})");
  CHECK(report({"info", train, "--without-warm-up"}).at("gpu_wall_ns") < 1'000'000'000);
}

TEST_CASE("diff fails only above its limit") {
  const std::string faster =
      database("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = end - (end - start) / 11", sample()).string();
  checkFields(
      report({"diff", faster, sample()}).at(0),
      R"({"short_name":"sph::density<96, float>","verdict":"slower","registers_before":128,"registers_after":128})");
  CHECK(run({"diff", faster, sample(), "--fail-above", "9"}).status == ExitStatus::ThresholdExceeded);
  CHECK(run({"diff", faster, sample(), "--fail-above", "11%"}).status == ExitStatus::Done);
  CHECK(run({"diff", sample(), faster, "--fail-above", "0"}).status == ExitStatus::Done);
  const std::string empty = database("DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL", sample()).string();
  CHECK_THAT(run({"diff", sample(), empty, "--fail-above", "5"}).err, mentions("cannot judge"));
}

TEST_CASE("sql and export take a scope") {
  CHECK(report({"sql", sample(), "SELECT count(*) AS n FROM kernels", "--context", "2"}).at(0).at("n") ==
        report({"info", sample(), "--context", "2"}).at("kernels"));
  const std::string target = newPath("part.json").string();
  REQUIRE(run({"export", sample(), "-o", target, "--from", "1.06s", "--to", "1.1s"}).status == ExitStatus::Done);
  CHECK(report({"info", target}).at("kernels") == 117);
  CHECK_THAT(run({"export", sample(), "-o", target}).err, mentions("--force"));
}

TEST_CASE("the man page has every subcommand") {
  const std::string page = readFile(dataFile("../../resources/warpline.1"));
  const std::string help = run({"--help"}).out;
  std::istringstream lines(help.substr(help.find("Subcommands:\n") + 13));
  int count = 0;
  for (std::string line; std::getline(lines, line) && !line.empty(); ++count)
    CHECK_THAT(page, mentions(".TP\n.B " + line.substr(2, line.find(' ', 2) - 2) + "\n"));
  CHECK(count > 10);
}

TEST_CASE("info does not blame the profiler for a part without kernels, nor take one format for all") {
  CHECK_THAT(run({"stats", sample(), "--load-to", "200ms"}).err, mentions("None lies in the part that was loaded"));
  checkFields(report({"info", sample(), dataFile("jax.trace.json.gz")}), R"({"format": "mixed"})");
}
