#include "tests/support/command.h"
#include "tests/support/traces.h"
#include "timeline/counters/kernel_verdict.h"
#include "timeline/names/metric_names.h"

using namespace warpline;
using namespace warpline::test;

namespace {

Json countersByName(const std::vector<Path>& files) {
  std::vector<std::string> arguments{"counters"};
  for (const Path& file : files) arguments.push_back(file.string());
  Json byName = Json::object();
  for (const Json& row : report(arguments)) byName[row["short_name"].get<std::string>()] = row;
  return byName;
}

KernelVerdict verdictOn(std::initializer_list<std::pair<const char*, double>> values, const KernelShape& shape = {}) {
  Metrics metrics;
  for (const auto& [name, value] : values) metrics.add(name, value);
  return judgeKernel(countersOf(metrics), shape);
}

std::string withReplaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace

TEST_CASE("each kernel with a known limit gets that verdict from its recorded counters") {
  const Json rows = countersByName({dataFile("bottlenecks_counters.sqlite")});
  const Json expected{{"stream_copy", {"memory", Json::array()}},    {"fma_chain", {"compute", Json::array()}},
                      {"strided_read", {"memory", {"uncoalesced"}}}, {"bank_conflicts", {"memory", {"bank_conflicts"}}},
                      {"uneven_warps", {"latency", {"imbalance"}}},  {"divergent_lanes", {"compute", {"divergence"}}}};
  REQUIRE(rows.size() == expected.size());
  for (const auto& [name, row] : rows.items()) {
    CHECK(Json::array({row["bound"], row["causes"]}) == expected[name]);
    CHECK(row["occupancy_percent"] == 100);
  }
  CHECK(rows["uneven_warps"]["achieved_occupancy_percent"].get<double>() == Approx(12.6).margin(0.1));
  CHECK_THAT(rows["strided_read"]["verdict"],
             mentions("Memory-bound at 84% of DRAM bandwidth, but only 12.5% of the bytes loaded are used."));
}

TEST_CASE("counters are fields, and their findings are priced by a replay") {
  const std::string file = dataFile("bottlenecks_counters.sqlite").string();
  CHECK(report({"sql", file, "SELECT DISTINCT short_name FROM kernels WHERE achieved_occupancy_percent < 20"}) ==
        Json::array({{{"short_name", "uneven_warps"}}}));
  CHECK(report({"launches", file, "--group-by", "bound"}).size() == 3);
  const Json findings = report({"findings", file, "--without-warm-up"});
  std::vector<std::string> codes;
  for (const Json& finding : findings) codes.push_back(finding["code"]);
  CHECK(codes == Texts{"bank_conflicts", "uncoalesced", "divergence", "imbalance"});
  // 31 of its 32 passes go, and it is 24 % of the run.
  CHECK(findings[0]["cost_percent"].get<double>() == Approx(23).margin(0.5));
  CHECK(findings[0]["changes"].size() == 1);
}

TEST_CASE("the measuring is in no duration, idle time, step or prediction") {
  const std::string file = dataFile("bottlenecks_counters.sqlite").string();
  CHECK(report({"sql", file, "SELECT count(*) AS n, max(duration_ns) < 700000 AS brief FROM kernels"})[0] ==
        Json{{"n", 72}, {"brief", 1}});
  std::int64_t idle = 0;
  for (const Json& cause : report({"idle", file})) idle += cause["total_ns"].get<std::int64_t>();
  CHECK(idle < 2'000'000);
  const Json steps = report({"steps", file});
  CHECK(steps[0]["kind"] != "ordinary");
  CHECK(report({"predict", file})["measured_step_ns"].get<double>() == Approx(2.23e6).epsilon(0.01));
}

TEST_CASE("a verdict says what the counters cannot tell, and blames nothing that does not cost time") {
  using namespace metric;
  CHECK_THAT(verdictOn({{kCompute, 20}}).text,
             mentions("cannot tell") && mentions("memory throughput was not measured"));
  CHECK(verdictOn({{kCompute, 20}, {kDram, 30}}).bound == KernelBound::Unknown);
  // This one took 8.8 µs in the trace.
  CHECK_THAT(verdictOn({{kDuration, 12'700}, {kCompute, 13}, {kMemory, 54}}).text,
             mentions("cannot tell") && mentions("measuring adds"));
  CHECK(verdictOn({{kDuration, 127'000}, {kCompute, 13}, {kMemory, 54}}).bound == KernelBound::Latency);
  CHECK(verdictOn({{kDram, 90}}).bound == KernelBound::Memory);
  CHECK(verdictOn({{kCompute, 20}, {kL1Wavefronts, 5}, {kL2Sectors, 5}}).bound == KernelBound::Unknown);
  CHECK_THAT(verdictOn({{kDuration, 1e6}, {kDramBytes, 288e6}, {kPeakBytesPerCycle, 64}, {kDramClock, 5e9}}).text,
             mentions("90% of DRAM"));
  CHECK(verdictOn({{kCompute, 90}, {kMemory, 10}, {kLoadedBytesUsed, 12.5}}).reasons.empty());
  CHECK(verdictOn({{kCompute, 10}, {kMemory, 90}, {kThreadsPerInstruction, 2}}).reasons.empty());
  // All threads of a warp read one value.
  CHECK(verdictOn({{kCompute, 10}, {kMemory, 90}, {kLoadedBytesUsed, 12.5}, {kLoadedBytes, 400}, {kLoads, 100}})
            .reasons.empty());
  CHECK(verdictOn({{kCompute, 90}, {kMemory, 10}, {kThreadsPerInstruction, 8}}, {.threads = 8}).reasons.empty());
  CHECK(verdictOn({{kCompute, 10}, {kMemory, 70}, {kLocalSectors, 90}, {kGlobalSectors, 10}}).causeKeys() ==
        Texts{"local_memory"});
  CHECK(verdictOn({{kCompute, 5}, {kMemory, 5}}, {.blocks = 4, .sms = 132}).causeKeys() == Texts{"small_grid"});
}

TEST_CASE("a comparison names local memory as the likely cause, and shows counters") {
  const Json slower = report({"diff", dataFile("contexts.sqlite"), dataFile("contexts_64regs.sqlite")});
  for (const Json& row : slower)
    CHECK(row["likely_cause"] == (row["short_name"] == "sph::density<96, float>" ? Json("local_memory") : Json()));
  const Json back = report(
      {"diff", sourceFile("resources/samples/pipeline_fixed.sqlite"), sourceFile("resources/samples/pipeline.sqlite")});
  CHECK(back[0]["likely_cause"] == "uncoalesced");
}

TEST_CASE("both pages of Nsight Compute's CSV open alone, and attach to a trace") {
  const std::string page = dataFile(GENERATE("ncu_details.csv", "ncu_raw.csv")).string();
  const Json alone = countersByName({page});
  REQUIRE(alone.size() == 3);
  CHECK(alone["stream_copy"]["bound"] == "memory");
  CHECK(alone["stream_copy"]["measured_ns"].get<double>() == Approx(179'100));
  CHECK(alone["uneven_warps"]["causes"] == Json{"imbalance"});
  CHECK(alone["divergent_lanes"]["causes"] == Json{"divergence"});
  CHECK_THAT(run({"info", page}).out, mentions("not the times of a run"));

  const std::string trace = dataFile("bottlenecks.sqlite").string();
  CHECK(countersByName({trace, page})["uneven_warps"]["count"] == 3);
  CHECK(report({"info", trace, page})["kernels"] == 18);
  const Path other = writeFile(withReplaced(readFile(page), "(1056, 1, 1)", "(1057, 1, 1)"));
  CHECK(countersByName({trace, other})["uneven_warps"]["count"] == 0);
  CHECK_THAT(run({"counters", trace, other}).out, mentions("1 matches no kernel"));
}

TEST_CASE("the CSV's numbers may follow any locale, and one that could be two is refused") {
  const std::string raw = readFile(dataFile("ncu_raw.csv"));
  const Json expected = countersByName({dataFile("ncu_raw.csv")});
  CHECK(countersByName({writeFile(withReplaced(raw, "179,100", "1,79,100"))}) == expected);
  CHECK(countersByName({writeFile("\xEF\xBB\xBF" + withReplaced(withReplaced(raw, "\",\"", "\";\""), "\n", "\r\n"))}) ==
        expected);
  CHECK(countersByName({writeFile(withReplaced(withReplaced(raw, "179,100", "179.100"), "89.17", "89,17"))}) ==
        expected);
  CHECK(countersByName({writeFile("ID,gpu__time_duration.sum,Kernel Name\n,us\n0,2.5,k\n")})["k"]["measured_ns"] ==
        2500);
  const Outcome outcome = run({"counters", writeFile("ID,Kernel Name,gpu__time_duration.sum\n,,us\n0,k,\"1,234\"\n")});
  CHECK(outcome.status == ExitStatus::BadInput);
  CHECK_THAT(outcome.err, mentions("Line 3") && mentions("1,234") && mentions("decimal mark"));
}

TEST_CASE("figures that no GPU can have measured are refused, with the cause") {
  const std::string page = readFile(dataFile(GENERATE("ncu_details.csv", "ncu_raw.csv")));
  const auto [right, wrong] =
      GENERATE(table<std::string, std::string>({{"97.50", "9750"}, {"0.30", "030"}, {"1.04", "104"}}));
  const Outcome outcome = run({"counters", writeFile(withReplaced(page, right, wrong))});
  CHECK(outcome.status == ExitStatus::BadInput);
  CHECK_THAT(outcome.err, mentions("is " + wrong) && mentions("lost its decimal points"));
}

TEST_CASE("a page that is cut within its last launch gets a warning, wherever the cut is") {
  const std::string page = readFile(dataFile(GENERATE("ncu_details.csv", "ncu_raw.csv")));
  CHECK(diagnostics(open(writeFile(page))).empty());
  CHECK(diagnostics(open(writeFile(page.substr(0, page.find_last_not_of("\r\n") + 1)))).empty());
  for (std::size_t lost = 4; lost < 200; lost += 3) {
    INFO(page.substr(page.size() - lost - 30, 30));
    CHECK(diagnostics(open(writeFile(page.substr(0, page.size() - lost)))).contains("cut_short"));
  }
}
