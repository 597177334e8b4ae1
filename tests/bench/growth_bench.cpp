#include <fmt/format.h>

#include "app/files/open_run.h"
#include "tests/bench/harness.h"
#include "tests/support/files.h"
#include "tests/support/scene.h"
#include "tests/support/snapshots.h"
#include "timeline/analysis/flame/flame_graph.h"
#include "timeline/analysis/reports.h"
#include "timeline/analysis/summary/run_overview.h"
#include "timeline/names/stack_frame.h"
#include "timeline/platform/folders.h"
#include "timeline/store/store_file.h"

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
  /// Streams with one launch and one device synchronization each, after the steps.
  int streams = 0;
  /// Python frames that are open throughout.
  int depth = 0;
};

/// Opens the same run anew at each call.
using Opener = std::function<test::Traces()>;

Opener openerOf(const Path& path) {
  return [path] {
    Job job;
    return openRun({path}, {}, job);
  };
}

Opener openerOf(const test::Traces& built) {
  return [built] {
    return std::make_shared<const TraceSet>(std::vector<OpenTrace>{{openStore(test::only(built).store()), "run"}});
  };
}

Opener writeRun(const Sizes& sizes) {
  const Path folder = unfinishedName(homeFolder() / "growth");
  std::filesystem::create_directories(folder);
  for (int rank = 0; rank < sizes.ranks; ++rank) {
    TextFile file(folder / fmt::format("{}.json", rank));
    const auto span = [&file](std::string_view category, const std::string& name, int thread, int start, int length,
                              int id = 0) {
      const bool isKernel = category == "kernel";
      file.write(fmt::format(
          R"({{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}},)", category, name,
          isKernel ? 0 : 9, thread, start, length,
          id == 0 ? "" : fmt::format(R"("correlation":{},"device":0,"stream":{})", id, isKernel ? thread : 7)));
    };
    file.write(fmt::format(R"({{"distributedInfo":{{"rank":{}}},"traceEvents":[)", rank));
    for (int i = 0; i < sizes.lanes; ++i) span("user_annotation", "request", 100, i, sizes.lanes);
    for (int i = 0; i < sizes.openRanges; ++i) span("user_annotation", "server", 100, i, 20'000 + 40 * sizes.launches);
    for (int i = 0; i < sizes.depth; ++i) {
      span("python_function", fmt::format("main.py({}): descend", i + 1), 100, i, 30'000 + 40 * sizes.launches - 2 * i);
    }
    for (int i = 0; i < sizes.streams; ++i) {
      const int start = 10'000 + 40 * (sizes.launches + i);
      span("cuda_runtime", "cudaLaunchKernel", 100, start, 4, sizes.launches + 2 * i + 1);
      span("kernel", "advect", 8 + i, start + 6, 20, sizes.launches + 2 * i + 1);
      span("cuda_runtime", "cudaDeviceSynchronize", 100, start + 5, 24, sizes.launches + 2 * i + 2);
    }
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
  return openerOf(folder);
}

/// A kernel for each sample of the host, whose innermost functions are ever more.
Opener writeHostSamples(int samples) {
  return openerOf(test::stage([samples](test::Scene& scene) {
    for (std::int64_t i = 0; i < samples; ++i) {
      scene.sample({100 * i, 100 * i + 90}, {"main.py(3): main", fmt::format("loader.py({}): load", 1 + i % 20),
                                             fmt::format("decode.py({}): decode{}", 1 + i / 10, i / 10)});
      scene.kernel({100 * i + 95, 100 * i + 99});
    }
  }));
}

/// Each kernel has ten launches, and samples of 50 lines.
Opener writeKernelSamples(int kernels) {
  return openerOf(test::build([kernels](TraceBuilder& builder) {
    test::Scene scene(builder);
    for (std::int64_t i = 0; i < std::int64_t{10} * kernels; ++i)
      scene.kernel({100 * i + 5, 100 * i + 99}, {.name = fmt::format("kernel{}", i % kernels)});
    for (int i = 0; i < 50 * kernels; ++i) {
      const NameId line = builder.label(sourceFrameText("kernels.cu", i + 1, {}));
      builder.addKernelSample({100.0 + i % 50, builder.name(EventKind::Kernel, fmt::format("kernel{}", i / 50)), line,
                               line, builder.label("long_scoreboard")});
    }
  }));
}

/// Every tenth block is never freed, and the lines that allocate are ever more.
Opener writeSnapshot(int blocks) {
  test::SnapshotWriter snapshot;
  snapshot.reserve(0, blocks);
  for (int i = 0; i < blocks; ++i) {
    snapshot.allocate(i, 1, 1 + i % 100, 1 + i / 100);
    if (i % 10 != 0) snapshot.free(i);
  }
  snapshot.runOut(blocks, 0, 1);
  return openerOf(test::writeFile(snapshot.pickle()));
}

/// Each is the shortest of three runs, on traces that were just opened.
std::map<std::string, double> timeReports(const Opener& open) {
  std::map<std::string, double> seconds;
  const auto time = [&](const std::string& name, const std::function<void(const ReportRequest&)>& work) {
    for (int round = 0; round < 3; ++round) {
      const ReportRequest request{open()};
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
  for (const auto& [name, options] : {std::pair("flame", FlameOptions{}),
                                      {"flame_idle", {.isOfIdleTime = true}},
                                      {"flame_host", {.isOfHost = true}}}) {
    time(name, [options = options](const ReportRequest& request) {
      benchmark::DoNotOptimize(flameGraphOf(request, options, Job()));
    });
  }
  return seconds;
}

/// Lists the reports that take over 10 ms at ten times the size, with how much longer they take. Its time is the
/// longest.
void addGrowth(const std::string& name, int size, const std::function<Opener(int)>& write) {
  add("growth/" + name, [size, write](benchmark::State& state) {
    const std::map<std::string, double> before = timeReports(write(size));
    double longest = 0;
    for (const auto& [report, seconds] : timeReports(write(10 * size))) {
      if (seconds > 0.01) state.counters[report] = std::round(10 * seconds / before.at(report)) / 10;
      longest = std::max(longest, seconds);
    }
    return longest;
  });
}

void addGrowth(const std::string& name, Sizes base, int Sizes::*grown) {
  addGrowth(name, base.*grown, [base, grown](int size) {
    Sizes sizes = base;
    sizes.*grown = size;
    return writeRun(sizes);
  });
}

}  // namespace

void addGrowthBenchmarks() {
  addGrowth("events", {.launches = 15'000}, &Sizes::launches);
  addGrowth("names", {.names = 2000}, &Sizes::names);
  addGrowth("lanes", {.lanes = 200}, &Sizes::lanes);
  addGrowth("open_ranges", {.openRanges = 100}, &Sizes::openRanges);
  addGrowth("depth", {.depth = 500}, &Sizes::depth);
  addGrowth("streams", {.launches = 0, .streams = 2000}, &Sizes::streams);
  addGrowth("threads", {.threads = 200}, &Sizes::threads);
  addGrowth("ranks", {.launches = 2000, .ranks = 8}, &Sizes::ranks);
  addGrowth("host_samples", 15'000, writeHostSamples);
  addGrowth("kernel_samples", 500, writeKernelSamples);
  addGrowth("snapshot", 20'000, writeSnapshot);
}

}  // namespace warpline::bench
