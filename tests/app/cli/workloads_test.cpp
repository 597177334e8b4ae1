#include <fmt/format.h>

#include <set>

#include "tests/support/catch.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"
#include "timeline/base/text.h"

using namespace warpline;
using namespace warpline::test;

// Small traces of workloads that are easy to misjudge. Those named guard_… are close to one, with the opposite answer.

namespace {

std::string workload(const std::string& name) { return dataFile("workloads/" + name).string(); }

std::vector<std::int64_t> numbersOf(const Json& rows, const char* key) {
  std::vector<std::int64_t> numbers;
  for (const Json& row : rows) numbers.push_back(row.at(key));
  return numbers;
}

double medianStep(const Json& steps) {
  std::vector<std::int64_t> durations = numbersOf(steps, "duration_ns");
  std::ranges::sort(durations);
  return static_cast<double>(durations.at(durations.size() / 2));
}

Texts textsOf(const Json& rows, const char* key) {
  Texts texts;
  for (const Json& row : rows) texts.push_back(row.at(key));
  return texts;
}

Texts findingsIn(const std::string& name) { return textsOf(report({"findings", workload(name)}), "code"); }

Outcome gate(const std::string& name, const std::string& flag) {
  return run({"diff", workload("diff/" + name + "_before.json.gz"), workload("diff/" + name + "_after.json.gz"), flag,
              "10", "--format", "json"});
}

}  // namespace

TEST_CASE("steps are found however their names are numbered, and layers are none") {
  using Numbers = std::vector<std::int64_t>;
  const Numbers uneven{8, 16, 6, 12, 20, 10, 14, 8};
  const auto [name, kernels] =
      GENERATE_COPY(table<std::string, Numbers>({{"number_joined_to_name", uneven},
                                                 {"number_inside_name", uneven},
                                                 {"one_step_of_layer_ranges", {51}},
                                                 {"one_step_of_layer_kernels", {51}},
                                                 {"guard_steps_in_one_epoch", Numbers(9, 4)},
                                                 {"guard_steps_without_ranges", Numbers(9, 4)}}));
  CAPTURE(name);
  CHECK(numbersOf(report({"steps", workload(name + ".json.gz")}), "kernels") == kernels);
}

TEST_CASE("prefill and decode each have a typical step, and a prefill is no outlier") {
  const auto [name, phase] = GENERATE(table<std::string, std::string>(
      {{"serving_counts_in_names.json.gz", "mixed"}, {"serving_phases_in_names.json.gz", "prefill"}}));
  const Json steps = report({"steps", workload(name)});
  std::map<std::string, int> counts;
  for (const Json& step : steps)
    ++counts[step.at("phase").get<std::string>() + " " + step.at("kind").get<std::string>()];
  CHECK(counts ==
        std::map<std::string, int>{
            {"decode ordinary", 23}, {"decode typical", 1}, {phase + " ordinary", 2}, {phase + " typical", 1}});
}

TEST_CASE("a step takes as long as the slower of the host and the GPU") {
  const auto [name, median] = GENERATE(table<std::string, double>({{"host_far_ahead.json.gz", 2393e3},
                                                                   {"guard_host_work_is_in_the_step.json.gz", 1010e3},
                                                                   {"graph_steps_whole.sqlite", 735e3},
                                                                   {"graph_steps_with_kernels.json.gz", 735e3}}));
  CAPTURE(name);
  CHECK(medianStep(report({"steps", workload(name)})) == Approx(median).epsilon(0.05));
}

TEST_CASE("findings are given where they hold, and only there") {
  const auto [name, code, holds] = GENERATE(
      table<std::string, std::string, bool>({{"host_far_ahead.json.gz", "short_kernels", false},
                                             {"host_far_ahead.json.gz", "host_bound", false},
                                             {"guard_launching_is_the_limit.json.gz", "short_kernels", true},
                                             {"pageable_copies_at_the_ends.json", "pageable_copy", true},
                                             {"guard_pinned_copies_at_the_ends.json", "pageable_copy", false},
                                             {"guard_pinned_copies_at_the_ends.json", "exposed_copy", true},
                                             {"blocks_below_a_warp.json", "partial_warps", true},
                                             {"guard_narrow_blocks_of_whole_warps.json", "partial_warps", false},
                                             {"idle_in_mpi.sqlite", "host_communication", true},
                                             {"cublas_kernel_with_a_tail.json", "wave_tail", false},
                                             {"guard_own_kernel_with_a_tail.json", "wave_tail", true},
                                             {"nccl_kernel_with_few_blocks.json", "small_grid", false},
                                             {"own_kernel_named_like_a_library.json", "occupancy_cliff", true},
                                             {"guard_library_kernel_at_a_cliff.json", "occupancy_cliff", false}}));
  CAPTURE(name, code);
  CHECK((std::ranges::count(findingsIn(name), code) > 0) == holds);
}

TEST_CASE("advice is in the terms of the program's framework") {
  CHECK_THAT(run({"findings", dataFile("train_b16.sqlite"), "--without-warm-up"}).out, mentions("torch.compile"));
  CHECK_THAT(run({"findings", dataFile("stalls.sqlite")}).out,
             mentions("cudaMallocHost") && !mentions("torch") && !mentions("pin_memory") && !mentions(".item()"));
}

TEST_CASE("time in MPI is communication") {
  CHECK(report({"idle", workload("idle_in_mpi.sqlite")}).at(0).at("cause") == "communication");
  CHECK(report({"idle", workload("guard_idle_beside_mpi.sqlite")}).at(0).at("cause") == "host");
}

TEST_CASE("a kernel that cannot have run so long gives a warning") {
  CHECK(diagnostics(open(workload("overlong_kernel.json.gz"))) == Counts{{"overlong_kernel", 1}});
  CHECK(diagnostics(open(workload("guard_truly_long_kernel.json.gz"))).empty());
}

TEST_CASE("the ranks table counts just the communication kernels") {
  for (int stream = 20; stream <= 31; ++stream) {
    const Json ranks = report({"ranks", workload("kinds_of_kernels.json"), "--stream", std::to_string(stream)});
    CHECK(ranks.at(0).at("communication_ns") == (stream >= 22 && stream <= 29 ? stream * 10'000 : 0));
  }
}

TEST_CASE("clocks are fitted between hosts, and never within one") {
  const auto startsIn = [](const std::string& name) {
    return numbersOf(
        report({"sql", workload(name), "SELECT min(start_ns) AS t FROM kernels GROUP BY file ORDER BY file"}), "t");
  };
  for (const char* name : {"one_host", "other_host", "unnamed_hosts"})
    CHECK(startsIn(name).at(0) == startsIn(name).at(1));
  const std::vector<std::int64_t> starts = startsIn("two_hosts");
  CHECK(starts == std::vector(4, starts.at(0)));
  CHECK(numbersOf(report({"ranks", workload("straggler")}), "is_straggler") == std::vector<std::int64_t>{0, 1, 0});
}

TEST_CASE("in a file that merges ranks, each rank keeps its own launches") {
  const Json ranges = report(
      {"stats", workload(GENERATE(as<std::string>(), "merged_ranks_labelled.json.gz", "merged_ranks_numbered.json.gz")),
       "--by", "range"});
  std::map<std::string, std::int64_t> times;
  for (const Json& range : ranges) times[range.at("name")] = range.at("kernel_time_ns");
  CHECK(times == std::map<std::string, std::int64_t>{{"encode", 200'000}, {"decode", 300'000}});
}

TEST_CASE("a folder opens despite side files, but a rank that is cut is no side file") {
  CHECK(numbersOf(report({"ranks", workload("with_side_files")}), "rank") == std::vector<std::int64_t>{0, 1});
  CHECK(run({"index", workload("with_side_files")}).status == ExitStatus::Done);
  CHECK(run({"ranks", workload("with_side_files"), workload("with_side_files/config.json")}).status ==
        ExitStatus::BadInput);
  const Json cut = report({"info", workload("with_a_cut_rank")});
  CHECK(std::pair(cut.at("kernels"), cut.at("diagnostics").at(0).at("code")) == std::pair(Json(7), Json("cut_short")));
}

TEST_CASE("a gate fails only where the run got slower") {
  const auto [name, flag, fails] =
      GENERATE(table<std::string, std::string, bool>({{"more_steps", "--fail-above", false},
                                                      {"more_profiler_steps", "--fail-above", false},
                                                      {"more_steps", "--fail-step-above", false},
                                                      {"fewer_but_slower_steps", "--fail-above", true},
                                                      {"longer_host_gaps", "--fail-step-above", true},
                                                      {"longer_host_gaps", "--fail-above", false},
                                                      {"slightly_longer_host_gaps", "--fail-step-above", false},
                                                      {"slower_host_far_ahead", "--fail-step-above", false},
                                                      {"gemm_swapped_for_one_in_use", "--fail-above", false},
                                                      {"gemm_swapped_for_a_new_one", "--fail-above", false},
                                                      {"gemm_swapped_for_a_slower_one", "--fail-above", true}}));
  CAPTURE(name, flag);
  CHECK(gate(name, flag).status == (fails ? ExitStatus::ThresholdExceeded : ExitStatus::Done));
}

TEST_CASE("the gate on kernel time warns of a step that grew") {
  CHECK_THAT(gate("longer_host_gaps", "--fail-above").err, mentions("warning") && mentions("--fail-step-above"));
  CHECK(gate("slightly_longer_host_gaps", "--fail-above").err.empty());
}

TEST_CASE("a library's other kernel for the same product is compared in one row") {
  const auto verdictsOf = [](const std::string& name) {
    return textsOf(Json::parse(gate(name, "--fail-above").out), "verdict");
  };
  CHECK(verdictsOf("gemm_swapped_for_one_in_use") == Texts{"same", "same"});
  CHECK(std::ranges::count(verdictsOf("gemm_swapped_for_a_new_one"), "new") == 0);
  CHECK(verdictsOf("gemm_swapped_for_a_slower_one").at(0) == "slower");
}

TEST_CASE("short names are unique within a file, and among the files of a run") {
  for (const char* name :
       {"short_names_of_tile_kernels.json", "short_names_of_cutlass_kernels.json", "short_names_of_functors.json"}) {
    const Texts names = textsOf(report({"stats", workload(name)}), "short_name");
    CHECK(names.at(0) != names.at(1));
  }
  CHECK(textsOf(report({"stats", workload("guard_short_name_without_a_rival.json")}), "short_name") ==
        Texts{"add<float>"});
  const auto fileWith = [](const char* kernel, int start) {
    return writeFile(fmt::format(R"([{{"ph":"X","cat":"kernel","name":"{}","pid":0,"tid":7,"ts":1,"dur":{}}}])", kernel,
                                 start))
        .string();
  };
  CHECK(textsOf(report({"stats", fileWith("scan(int)", 2), fileWith("scan(long)", 1)}), "short_name") ==
        Texts{"scan [int]", "scan [long]"});
}

TEST_CASE("a file's count of threads for an SM does not overrule its compute capability") {
  for (const char* name : {"impossible_threads_per_sm.json", "guard_true_threads_per_sm.json"})
    CHECK(report({"launches", workload(name)}).at(0).at("blocks_per_sm") == 6);
  CHECK(report({"occupancy", "--cc", "10.7", "--threads", "256", "--registers", "32"}).at("blocks_per_sm") == 4);
}

TEST_CASE("one line points past the warm-up, and a scope has one idle figure") {
  const std::string train = dataFile("train_b16.sqlite").string();
  for (const char* command : {"info", "findings", "idle"}) {
    CHECK_THAT(run({command, train}).out, mentions("It leaves out start-up and warm-up (12.459 s)"));
    CHECK_THAT(run({command, train, "--without-warm-up"}).out, mentions("7 steady steps"));
  }
  CHECK_THAT(run({"idle", dataFile("stalls.sqlite")}).out,
             mentions("81.5% of the time from the first kernel to the last"));
  const Json info = report({"info", dataFile("stalls.sqlite")});
  CHECK(info.at("idle_ns").get<double>() / info.at("gpu_wall_ns").get<double>() == Approx(0.815).margin(0.001));
}
