#include <cstdlib>
#include <future>

#include "app/files/open_run.h"
#include "app/files/stored_summaries.h"
#include "tests/bench/harness.h"
#include "timeline/analysis/idle/idle_table.h"
#include "timeline/analysis/launches/launch_table.h"
#include "timeline/analysis/ranks/rank_balance.h"
#include "timeline/analysis/ranks/rank_table.h"
#include "timeline/analysis/replay/change_parsing.h"
#include "timeline/analysis/replay/predicted_steps.h"
#include "timeline/analysis/reports.h"
#include "timeline/analysis/search/search.h"
#include "timeline/analysis/statistics/call_stats.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/statistics/kernel_tab.h"
#include "timeline/analysis/statistics/range_stats.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/analysis/summary/run_overview.h"
#include "timeline/platform/folders.h"
#include "timeline/store/cache.h"
#include "timeline/store/store_file.h"
#include "timeline/table/arrangement.h"

namespace warpline::bench {
namespace {

/// Makes the next open an import, without disturbing the caches of other traces.
Path stale(const Recipe& recipe) {
  Path path = traceFile(recipe);
  std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now());
  return path;
}

double importOnce(benchmark::State& state, const Recipe& recipe) {
  const Path path = stale(recipe);
  const MemoryWatch memory;
  Job job;
  std::shared_ptr<const Trace> trace;
  const double seconds = secondsOf([&] { trace = openTrace(path, {}, job); });
  const auto events = static_cast<double>(trace->eventCount());
  const CacheEntry store = listCache(cacheFolder()).at(0);
  state.counters = {{"ns_per_event", 1e9 * seconds / events},
                    {"peak_MiB", memory.peakMebibytes()},
                    {"peak_disk_B_per_event", memory.peakDiskBytes() / events},
                    {"cache_B_per_event", static_cast<double>(store.bytes) / events}};
  File::openToRead(store.path).flushToDisk();
  return seconds;
}

/// The longest wait for an import to stop, over points in each of its stages.
double slowestCancel(const Recipe& recipe) {
  double slowest = 0;
  for (const double progress : {0.1, 0.3, 0.76, 0.8, 0.84, 0.9, 0.96}) {
    Job job;
    std::future<void> import =
        std::async(std::launch::async, [&, path = stale(recipe)] { static_cast<void>(openTrace(path, {}, job)); });
    while (job.progress() < progress && import.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
    }
    job.cancel();
    slowest = std::max(slowest, secondsOf([&] { import.wait(); }));
  }
  return slowest;
}

/// $WARPLINE_BENCH_TRACE names a real trace to take in place of the generated one.
std::shared_ptr<const TraceSet> openGivenOr(const Recipe& recipe) {
  const char* given = std::getenv("WARPLINE_BENCH_TRACE");
  Job job;
  return given != nullptr ? openRun({given}, {}, job) : openGenerated(recipe);
}

/// What the What if tab does for one move of a slider.
double slideOnce(bool isOfOneStep) {
  ReportRequest request{openGivenOr({2 * kMillion})};
  if (isOfOneStep) request.scope.time = findSteps(request, Job())->typical().span;
  const auto slideTo = [&](double factor) {
    benchmark::DoNotOptimize(
        stepsOf(request,
                predict(request, {parseChange(*request.traces, ChangeKind::Kernel, "*=" + std::to_string(factor))},
                        GraphSize::Quick, Job()),
                Job()));
  };
  slideTo(0.5);
  return secondsOf([&] { slideTo(0.4); });
}

void addAnalysis(const std::string& name, std::function<void(ReportRequest, const Job&)> analyze) {
  add("analyze/100M/" + name, [analyze = std::move(analyze)](benchmark::State& state) {
    // A first run brings the store into the page cache. Opening it again leaves every block unmapped and unchecked.
    analyze({openGenerated({100 * kMillion})}, Job());
    const ReportRequest request{openGenerated({100 * kMillion})};
    const MemoryWatch memory;
    const double seconds = secondsOf([&] { analyze(request, Job()); });
    state.counters["peak_MiB"] = memory.peakMebibytes();
    return seconds;
  });
}

}  // namespace

void addImportBenchmarks() {
  for (const auto& [name, recipe] : std::initializer_list<std::pair<const char*, Recipe>>{
           {"1M", {kMillion}},
           {"10M", {10 * kMillion}},
           {"100M", {100 * kMillion}},
           {"10M_one_stream", {10 * kMillion, Shape::OneStream}},
           {"10M_1000_streams", {10 * kMillion, Shape::ThousandStreams}},
           {"10M_10000_threads", {10 * kMillion, Shape::TenThousandThreads}},
           {"report_10M", {10 * kMillion, Shape::Training, Form::NsysReport}},
           {"json_2M", {2 * kMillion, Shape::Training, Form::PyTorchJson}},
           {"json_20M", {20 * kMillion, Shape::Training, Form::PyTorchJson}}}) {
    add(std::string("import/") + name, [made = recipe](benchmark::State& state) { return importOnce(state, made); });
  }
  add("import/1B", [](benchmark::State& state) {
    const MemoryWatch memory;
    const double seconds = secondsOf([] { static_cast<void>(traceFile(kBillion)); });
    const auto events = static_cast<double>(kBillion.events);
    state.counters = {{"peak_MiB", memory.peakMebibytes()},
                      {"peak_disk_B_per_event", memory.peakDiskBytes() / events},
                      {"cache_B_per_event",
                       static_cast<double>(std::filesystem::file_size(traceFile(kBillion) += kStoreEnding)) / events}};
    return seconds;
  });
  add("import/cancel_10M", [](benchmark::State&) { return slowestCancel({10 * kMillion, Shape::OneStream}); });
  add("import/cancel_report_10M", [](benchmark::State&) {
    return slowestCancel({10 * kMillion, Shape::Training, Form::NsysReport});
  });
  add("import/cancel_100M", [](benchmark::State&) { return slowestCancel({100 * kMillion}); });

  add("ranks/1024_straggler", [](benchmark::State& state) {
    std::vector<Path> files;
    for (const Recipe& rank : ranksOf(1024)) files.push_back(traceFile(rank));
    Job job;
    for (const Path& file : files) storeRankSummary(openTrace(file, {}, job), job);
    return secondsOf([&] {
      const ReportRequest request{openRun(files, {}, job)};
      benchmark::DoNotOptimize(rankTable(request, job));
      state.counters["straggler"] = indexOf(rankBalanceOf(request, job).straggler.value().files[0]);
    });
  });
  for (const Report& report : reports()) {
    constexpr std::array<std::string_view, 5> kGroupings{"operator", "shape", "module", "class", "collective"};
    if (report.command != "stats" || std::ranges::count(kGroupings, report.by) == 0) continue;
    add("group/" + std::string(report.by), [&report](benchmark::State&) {
      const ReportRequest request{openGivenOr({2 * kMillion, Shape::Training, Form::PyTorchJson})};
      return secondsOf([&] { benchmark::DoNotOptimize(report.tabulate(request, Job())); });
    });
  }
  add("replay/path", [](benchmark::State&) {
    const ReportRequest request{openGivenOr({2 * kMillion})};
    return secondsOf([&] { benchmark::DoNotOptimize(criticalPathOf(request, GraphSize::Full, Job())); });
  });
  add("replay/one_step", [](benchmark::State&) { return slideOnce(true); });
  add("replay/all_steps", [](benchmark::State&) { return slideOnce(false); });
  add("replay/verdict_10M", [](benchmark::State& state) {
    const ReportRequest request{openGenerated({10 * kMillion})};
    const MemoryWatch memory;
    const double seconds = secondsOf([&] {
      benchmark::DoNotOptimize(overviewOf({request.traces, {.part = RunPart::SteadySteps}}, Job()));
    });
    state.counters["peak_MiB"] = memory.peakMebibytes();
    return seconds;
  });

  addAnalysis("search", [](const ReportRequest& q, const Job& job) {
    benchmark::DoNotOptimize(search(q, SearchTerms("layer dur>5us regs>=64", FieldCatalog::of(*q.traces)), job));
  });
  for (const char* key : {"duration_ns", "short_name"}) {
    addAnalysis(std::string("sort_launches_") + key, [key](const ReportRequest& q, const Job& job) {
      const TablePtr table = launchTable(q, job);
      benchmark::DoNotOptimize(Arrangement(*table, {table->findColumn(key), true}, job));
    });
  }
  addAnalysis("kernels_of_nearly_all_time", [](ReportRequest q, const Job& job) {
    q.scope.time.start = q.traces->extent().start + kSecond;
    benchmark::DoNotOptimize(kernelTree(q, job));
  });
  addAnalysis("kernels_of_a_range", [](ReportRequest q, const Job& job) {
    q.scope.rangeName = "backward";
    benchmark::DoNotOptimize(kernelTree(q, job));
  });
  addAnalysis("verdict", [](const ReportRequest& q, const Job& job) {
    benchmark::DoNotOptimize(overviewOf({q.traces, {.part = RunPart::SteadySteps}}, job));
  });
  addAnalysis("idle", [](const ReportRequest& q, const Job& job) { benchmark::DoNotOptimize(idleTree(q, job)); });
  addAnalysis("api", [](const ReportRequest& q, const Job& job) { benchmark::DoNotOptimize(apiTable(q, job)); });
  addAnalysis("ranges", [](const ReportRequest& q, const Job& job) { benchmark::DoNotOptimize(rangeTree(q, job)); });
}

}  // namespace warpline::bench
