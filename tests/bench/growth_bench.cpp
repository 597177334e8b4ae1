#include <fmt/format.h>

#include "app/files/open_run.h"
#include "tests/bench/harness.h"
#include "timeline/analysis/reports.h"
#include "timeline/analysis/summary/run_overview.h"
#include "timeline/platform/folders.h"

namespace warpline::bench {
namespace {

/// Steps of 100 launches, each in an operator and a Python frame.
struct Sizes {
  int launches = 50'000;
  int names = 20;
  /// Ranges that overlap, in a burst at the start; and ranges that are open throughout.
  int lanes = 0;
  int openRanges = 0;
  int threads = 1;
  int ranks = 1;
};

Path writeRun(const Sizes& sizes) {
  Path folder = unfinishedName(homeFolder() / "growth");
  std::filesystem::create_directories(folder);
  for (int rank = 0; rank < sizes.ranks; ++rank) {
    TextFile file(folder / fmt::format("{}.json", rank));
    const auto span = [&file](const char* category, const std::string& name, int thread, int start, int length,
                              int id = 0) {
      file.write(fmt::format(R"({{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}},)",
                             category, name, thread == 7 ? 0 : 9, thread, start, length,
                             id == 0 ? "" : fmt::format(R"("correlation":{},"device":0,"stream":7)", id)));
    };
    file.write(fmt::format(R"({{"distributedInfo":{{"rank":{}}},"traceEvents":[)", rank));
    for (int i = 0; i < sizes.lanes; ++i) span("user_annotation", "request", 100, i, sizes.lanes);
    for (int i = 0; i < sizes.openRanges; ++i) span("user_annotation", "server", 100, i, 20'000 + 40 * sizes.launches);
    for (int i = 0; i < sizes.launches; ++i) {
      const int start = 10'000 + 40 * i;
      const int thread = 100 + i % sizes.threads;
      if (i % 100 == 0) span("user_annotation", "step", 100, start - 3, 4000);
      span("python_function", fmt::format("model.py({}): forward", 1 + i % sizes.names), thread, start - 2, 8);
      span("cpu_op", fmt::format("aten::op{}x", i % sizes.names), thread, start - 1, 6);
      span("cuda_runtime", "cudaLaunchKernel", thread, start, 4, i + 1);
      span("kernel", i % 100 == 99 ? "ncclDevKernel_AllReduce" : fmt::format("kernel{}", i % sizes.names), 7, start + 6,
           5, i + 1);
    }
    file.write("{}]}");
    file.commit();
  }
  return folder;
}

/// Each is the shortest of three runs, on traces that were just opened.
std::map<std::string, double> timeReports(const Sizes& sizes) {
  const Path folder = writeRun(sizes);
  std::map<std::string, double> seconds;
  const auto time = [&](const std::string& name, const std::function<void(const ReportRequest&)>& work) {
    for (int round = 0; round < 3; ++round) {
      Job job;
      const ReportRequest request{openRun({folder}, {}, job)};
      const double taken = secondsOf([&] { work(request); });
      seconds[name] = round == 0 ? taken : std::min(seconds[name], taken);
    }
  };
  for (const Report& report : reports())
    time(report.sqlName(),
         [&report](const ReportRequest& request) { benchmark::DoNotOptimize(report.tabulate(request, Job())); });
  time("verdict", [](const ReportRequest& request) {
    benchmark::DoNotOptimize(overviewOf({request.traces, {.part = RunPart::SteadySteps}}, Job()));
  });
  return seconds;
}

/// Lists the reports that take over 10 ms at ten times the size, with how much longer they take. Its time is the
/// longest.
void addGrowth(const std::string& name, Sizes base, int Sizes::*size) {
  add("growth/" + name, [base, size](benchmark::State& state) {
    Sizes larger = base;
    larger.*size *= 10;
    const std::map<std::string, double> before = timeReports(base);
    double longest = 0;
    for (const auto& [report, seconds] : timeReports(larger)) {
      if (seconds > 0.01) state.counters[report] = std::round(10 * seconds / before.at(report)) / 10;
      longest = std::max(longest, seconds);
    }
    return longest;
  });
}

}  // namespace

void addGrowthBenchmarks() {
  addGrowth("events", {.launches = 15'000}, &Sizes::launches);
  addGrowth("names", {.names = 2000}, &Sizes::names);
  addGrowth("lanes", {.lanes = 200}, &Sizes::lanes);
  addGrowth("open_ranges", {.openRanges = 100}, &Sizes::openRanges);
  addGrowth("threads", {.threads = 200}, &Sizes::threads);
  addGrowth("ranks", {.launches = 2000, .ranks = 8}, &Sizes::ranks);
}

}  // namespace warpline::bench
