#include <random>

#include "tests/support/catch.h"
#include "tests/support/scene.h"
#include "timeline/analysis/gaps/gap_explanation.h"
#include "timeline/analysis/gaps/idle_picture.h"
#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/analysis/idle/idle_table.h"

using namespace warpline;
using namespace warpline::test;

namespace {

using Split = std::map<std::string_view, std::int64_t>;

/// In microseconds.
Split splitOf(const ReportRequest& request) {
  Split split;
  for (const GpuProfile& gpu : std::vector(*profileGpus(request, Job()))) {
    for (const IdleCauseInfo& info : kIdleCauses) {
      if (gpu.idle[info.cause].ns != 0) split[info.key] += gpu.idle[info.cause].ns / kMicrosecond.ns;
    }
  }
  return split;
}

/// What happens from 100 to 200 µs, between two kernels.
Traces oneGap(const std::function<void(Scene&)>& between, const Scene::Kernel& next = {.name = "next"}) {
  return stage([&](Scene& scene) {
    scene.kernel({50, 100});
    between(scene);
    scene.kernel({200, 250}, next);
  });
}

/// A random trace, and what runs on its GPU in each microsecond.
struct RandomTrace {
  static constexpr std::int64_t kLength = 4000;

  explicit RandomTrace(unsigned seed) : random(seed), traces(stage([this](Scene& scene) { play(scene); })) {}

  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random()) % limit; }
  Scene::Span spanUpTo(std::int64_t longest) {
    const std::int64_t start = 200 + below(kLength - 600);
    return {start, start + below(longest)};
  }
  void play(Scene& scene) {
    constexpr std::array kCalls{"cudaMalloc", "cudaStreamSynchronize", "cudaMemcpy", "cuModuleLoad", "cudaGetDevice"};
    for (int i = 0; i < 60; ++i) {
      const Scene::Span kernel = spanUpTo(60);
      scene.kernel(kernel, {.name = i % 7 == 0 ? "ncclKernel" : "work",
                            .calledAt = kernel.start - below(150),
                            .hasCall = below(8) != 0,
                            .stream = 1 + below(3)});
      std::fill(runsKernel.begin() + kernel.start, runsKernel.begin() + kernel.end, true);
      extent = {std::min(extent.start, kernel.start), std::max(extent.end, kernel.end)};
      const Scene::Span copy = spanUpTo(15);
      scene.copy(copy, 1 << 20, MemoryKind::Pageable);
      std::fill(runsCopy.begin() + copy.start, runsCopy.begin() + copy.end, true);
      scene.call(spanUpTo(50), kCalls.at(below(kCalls.size())));
      scene.range(spanUpTo(300), "phase");
      scene.overhead(spanUpTo(10));
    }
  }

  std::mt19937 random;
  std::vector<bool> runsKernel = std::vector<bool>(kLength);
  std::vector<bool> runsCopy = std::vector<bool>(kLength);
  Scene::Span extent{kLength, 0};
  Traces traces;
};

TimeRange micros(std::int64_t start, std::int64_t end) { return {{start * 1000}, {end * 1000}}; }

}  // namespace

TEST_CASE("on random traces the causes add up to the idle time, in any stretch") {
  RandomTrace made(GENERATE(range(1U, 41U)));
  const Scene::Span some = made.spanUpTo(400);
  for (const Scene::Span window : {Scene::Span{0, RandomTrace::kLength}, some}) {
    Duration wall;
    Duration idle;
    Duration copies;
    for (auto at = std::max(window.start, made.extent.start); at < std::min(window.end, made.extent.end); ++at) {
      wall += kMicrosecond;
      if (!made.runsKernel[at]) idle += kMicrosecond;
      if (!made.runsKernel[at] && made.runsCopy[at]) copies += kMicrosecond;
    }
    const ReportRequest request{made.traces, {.time = micros(window.start, window.end)}};
    const GpuProfile gpu = profileGpus(request, Job())->at(0);
    CHECK(std::vector{gpu.idle.total().ns, gpu.wall.total().ns, gpu.wall.copies.ns} ==
          std::vector{idle.ns, wall.ns, copies.ns});
    CHECK(sumOf(idleSubjectTable(request, Job()), "total_ns") == idle.ns);
  }
}

TEST_CASE("an instant has one cause, wherever the scope is cut and however it is drawn") {
  RandomTrace made(GENERATE(range(1U, 21U)));
  const std::int64_t cut = made.spanUpTo(1).start;
  Split halves = splitOf({made.traces, {.time = micros(0, cut)}});
  for (const auto& [cause, time] : splitOf({made.traces, {.time = micros(cut, RandomTrace::kLength)}}))
    halves[cause] += time;
  CHECK(halves == splitOf({made.traces}));

  const Trace& trace = only(made.traces);
  const TimeRange all{{0}, {std::int64_t{1} << 22}};
  const IdlePicture::Shares shares = IdlePicture(trace, trace.gpus()[0].row, all, 12, Job()).sharesOf(all);
  for (const IdleCauseInfo& info : kIdleCauses)
    CHECK(std::llround(shares.at(indexOf(info.cause)) * all.length().real() / 1000) == halves[info.key]);
}

TEST_CASE("each instant of a gap goes to what the launching thread was doing") {
  CHECK(splitOf({oneGap([](Scene&) {})}) == Split{{"host", 97}, {"launch", 3}});
  CHECK(splitOf({oneGap([](Scene& scene) {
          scene.call({110, 130}, "cudaMalloc");
          scene.call({130, 140}, "cuModuleLoadData");
          scene.overhead({150, 155});
          scene.copy({125, 132}, 8, MemoryKind::Pinned);
        })}) == Split{{"host", 62}, {"allocation", 15}, {"copy", 7}, {"loading", 8}, {"profiler", 5}, {"launch", 3}});
  CHECK(splitOf({oneGap([](Scene& scene) {
          scene.call({60, 104}, "cudaDeviceSynchronize");
        })}) == Split{{"synchronization", 7}, {"host", 93}});
  CHECK(splitOf({oneGap([](Scene&) {}, {.calledAt = 95})}) == Split{{"launch", 7}, {"dependency", 93}});
  CHECK(splitOf({oneGap([](Scene&) {}, {.hasCall = false})}) == Split{{"unknown", 100}});
}

TEST_CASE("calls on another clock explain nothing") {
  CHECK(splitOf({stage([](Scene& scene) {
          for (std::int64_t i = 0; i <= 2000; ++i)
            scene.kernel({9'000'000 + 20 * i, 9'000'010 + 20 * i}, {.calledAt = 100 + 20 * i});
        })}) == Split{{"unknown", 20'000}});
}

TEST_CASE("a gap's sentence names the evidence and the kernel that was waited for") {
  const auto sentenceOf = [](const Traces& traces) {
    const Trace& trace = only(traces);
    return explainGap(*traces, {TraceId{}, trace.gpus()[0].row}, micros(150, 151), Job()).value().sentence;
  };
  CHECK_THAT(sentenceOf(oneGap([](Scene& scene) {
               scene.range({100, 190}, "load batch");
             })),
             mentions("load batch") && mentions("next"));
  CHECK_THAT(sentenceOf(oneGap([](Scene& scene) { scene.streamWait(60, 14); }, {.calledAt = 70})),
             mentions("stream 14"));
}

TEST_CASE("the Idle tables list subjects and the longest gaps") {
  const ReportRequest request{stage([](Scene& scene) {
    for (const std::int64_t start : {100, 300, 900}) scene.kernel({start, start + 100});
    scene.range({400, 850}, "decode");
  })};
  CHECK(columnOf(idleTable(request, Job()), "cause") == Texts{"host", "launch"});
  CHECK(columnOf(idleSubjectTable(request, Job()), "subject").at(0) == "decode");
  CHECK(columnOf(gapTable(request, Job()), "total_ns") == Texts{"500000", "100000"});
}

TEST_CASE("graphs after the last kernel count as work, and the gaps between them as idle") {
  const Traces traces = stage([](Scene& scene) {
    scene.kernel({10, 20});
    for (const std::int64_t at : {100, 200}) scene.kernel({at, at + 50}, {.kind = EventKind::Graph});
  });
  const WallSplit wall = profileGpus({traces}, Job())->at(0).wall;
  CHECK(std::pair(wall.compute.ns, wall.idle.ns) == std::pair<std::int64_t, std::int64_t>(110'000, 130'000));
}
