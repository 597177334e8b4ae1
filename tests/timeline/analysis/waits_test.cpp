// The ways of waiting that the simulator does not have, what is missing from a trace, and when no prediction is given.

#include "tests/support/catch.h"
#include "tests/support/scene.h"
#include "timeline/analysis/comparison/comparison.h"
#include "timeline/analysis/comparison/run_alignment.h"
#include "timeline/analysis/diagnosis/diagnosis.h"
#include "timeline/analysis/replay/change_parsing.h"
#include "timeline/analysis/replay/prediction.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/query/early_starts.h"

using namespace warpline;
using namespace warpline::test;

namespace {

Prediction halving(const Traces& traces, std::string_view kernel) {
  return predict({traces}, {parseChange(*traces, ChangeKind::Kernel, std::string(kernel) + "=0.5")}, GraphSize::Full,
                 Job());
}

/// Ten steps of 1 ms.
Traces tenSteps(const std::function<void(Scene&, std::int64_t)>& play) {
  return stage([&](Scene& scene) {
    for (std::int64_t at = 0; at < 10'000; at += 1000) {
      scene.range({at, at + 1000}, "step");
      play(scene, at);
    }
  });
}

Diagnosis steadyDiagnosis(const Traces& traces) {
  return diagnose(narrowed({traces, {.part = RunPart::SteadySteps}}, Job()), Job());
}

}  // namespace

TEST_CASE("Recordings of polling and of dependent launches in a graph predict what an H100 measured") {
  const auto [file, measured] =
      GENERATE(table<const char*, double>({{"polling.sqlite", -45.0}, {"dependent_graph.sqlite", -41.2}}));
  const Traces traces = open(dataFile(file));
  const ReportRequest steady = narrowed({traces, {.part = RunPart::SteadySteps}}, Job());
  const Prediction half =
      predict(steady, {parseChange(*traces, ChangeKind::Kernel, "work=0.5")}, GraphSize::Full, Job());
  CHECK(half.changePercent().value() == Approx(measured).margin(1));
}

TEST_CASE("A kernel that starts early counts by its own work, and keeps its recorded total") {
  const auto run = [](std::int64_t secondStart) {
    return tenSteps([secondStart](Scene& scene, std::int64_t at) {
      scene.kernel({at + 10, at + 800}, {.name = "first"});
      scene.kernel({at + secondStart, at + 900}, {.name = "second", .calledAt = at + 12});
      scene.call({at + 15, at + 903}, "cudaDeviceSynchronize");
    });
  };
  const Traces early = run(20);
  const std::vector<KernelRow> rows = kernelRows({early}, Job());
  REQUIRE(early->shortName(rows.at(1).name) == "second");
  CHECK(rows[1].durations.total == kMicrosecond * 8800);
  CHECK(rows[1].ownTime() == kMicrosecond * 1000);
  CHECK(compareRuns({sideBySide(*run(800), *early)}, Job()).growthPercent() == Approx(0).margin(0.01));
}

TEST_CASE("Branches of a graph that share a stream do not wait for each other") {
  const auto waiting = [](std::int64_t secondEnd) {
    const Traces traces = build([secondEnd](TraceBuilder& builder) {
      RowTree& rows = builder.rows();
      const RowId process = rows.process(1, 1);
      const RowId stream = rows.stream(rows.context(rows.gpu(0), process, 1), 7);
      builder.add(rows.track(rows.thread(process, 1), RowKind::Calls),
                  {{0}, {5}, builder.name(EventKind::Call, "cudaGraphLaunch"), 0, 1});
      const Launch launch{.name = builder.name(EventKind::Kernel, "node"), .gpu = rows[stream].gpu};
      for (const TimeRange span : {TimeRange{{10}, {100}}, {{20}, {secondEnd}}, {{200}, {300}}, {{210}, {330}}})
        builder.add(stream, {span.start, span.end, launch.name, builder.detail(launch), 1});
    });
    return EarlyStarts::of((*traces)[TraceId{}], Job()).total().ns;
  };
  CHECK(waiting(110) == 80 + 90);
  CHECK(waiting(50) == 0);
}

TEST_CASE("A thread waits in block_until_ready, but not in host work of the same length") {
  const auto gain = [](const char* name) {
    const Traces traces = tenSteps([name](Scene& scene, std::int64_t at) {
      scene.kernel({at + 10, at + 810});
      scene.range({at + 20, at + 830}, name);
    });
    return -halving(traces, "work").changePercent().value();
  };
  CHECK(gain("jax.block_until_ready") == Approx(41).margin(1));
  CHECK(gain("tokenize") < 5);
}

TEST_CASE("A path that contradicts the GPU's work gives no prediction, and says why") {
  const Traces unseenWait = tenSteps([](Scene& scene, std::int64_t at) { scene.kernel({at + 10, at + 990}); });
  const Prediction busy = halving(unseenWait, "work");
  CHECK_FALSE(busy.predicted);
  CHECK_THAT(busy.assumptions.at(0), mentions("The GPU is busy for 98%"));
  CHECK_THAT(steadyDiagnosis(unseenWait).verdict, mentions("cannot tell"));

  const Traces otherProcess = tenSteps([](Scene& scene, std::int64_t at) {
    scene.kernel({at + 10, at + 110});
    scene.call({at + 15, at + 990}, "cudaDeviceSynchronize");
  });
  CHECK_THAT(halving(otherProcess, "work").assumptions.at(0), mentions("although all recorded work is done"));
}

TEST_CASE("Steps whose kernels were lost give a warning and are not judged, but a capture loses nothing") {
  const auto run = [](bool isCapture) {
    return tenSteps([isCapture](Scene& scene, std::int64_t at) {
      if (at == 4000) {
        if (isCapture) scene.call({at + 1, at + 2}, "cudaStreamBeginCapture");
        scene.call({at + 7, at + 9}, "cudaLaunchKernel", 1000);
        if (isCapture) scene.call({at + 10, at + 11}, "cudaStreamEndCapture");
      } else {
        scene.kernel({at + 10, at + 900});
      }
      scene.call({at + 15, at + 903}, "cudaDeviceSynchronize");
    });
  };
  CHECK_FALSE((*run(true))[TraceId{}].has(Problem::LostKernels));
  const Traces lost = run(false);
  CHECK((*lost)[TraceId{}].has(Problem::LostKernels));
  CHECK_THAT(halving(lost, "work").assumptions.at(0), mentions("The kernels of 1 launch are missing"));
  const Diagnosis steady = steadyDiagnosis(lost);
  CHECK((steady.bound == Bound::Kernels && steady.stepTime.value().count == 9));
}

TEST_CASE("Work that was cut from the start of a file is no part of the first step") {
  const Traces traces = stage([](Scene& scene) {
    scene.range({0, 100}, "ProfilerStep#9");
    scene.kernel({5000, 7000}, {.calledAt = 10});
    scene.kernel({7001, 9000}, {.calledAt = 20});
  });
  CHECK(findSteps({traces}, Job())->all.at(0).span.length() == kMicrosecond * 4000);
}

TEST_CASE("A graph is advised for a step with a wait at its edge, and batching for one that waits cut up") {
  const auto actionWithWaitEvery = [](std::int64_t launches) {
    const Traces traces = tenSteps([launches](Scene& scene, std::int64_t at) {
      for (std::int64_t i = 1; i <= 45; ++i) {
        scene.kernel({at + 20 * i, at + 20 * i + 2});
        if (i % launches == 0) scene.call({at + 20 * i, at + 20 * i + 4}, "cudaStreamSynchronize");
      }
    });
    const std::vector<Finding> findings = steadyDiagnosis(traces).findings;
    const auto found = std::ranges::find(findings, "short_kernels", &Finding::code);
    REQUIRE(found != findings.end());
    return found->action;
  };
  CHECK_THAT(actionWithWaitEvery(45), mentions("as a CUDA graph"));
  CHECK_THAT(actionWithWaitEvery(5), mentions("Batch the work"));
}

TEST_CASE("Pinning is priced at the rate of the GPU's bus, and cudaMemcpy still blocks") {
  CHECK(usualPinnedRateOf({.major = 7}) == 12);
  CHECK(usualPinnedRateOf({.major = 8}) == 25);
  // An upload of 500 µs then takes 100 µs, and the host's 400 µs still follow it.
  const Traces traces = tenSteps([](Scene& scene, std::int64_t at) {
    scene.blockingCopy({at + 2, at + 506}, 5'000'000);
    scene.kernel({at + 910, at + 990});
    scene.call({at + 912, at + 993}, "cudaDeviceSynchronize");
  });
  const std::vector<Finding> findings = steadyDiagnosis(traces).findings;
  CHECK(std::ranges::find(findings, "pageable_copy", &Finding::code)->percent == Approx(40).margin(1));
}
