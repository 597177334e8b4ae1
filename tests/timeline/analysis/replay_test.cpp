#include <random>

#include "app/files/open_run.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/scene.h"
#include "tests/support/simulator.h"
#include "timeline/analysis/diagnosis/diagnosis.h"
#include "timeline/analysis/replay/change_parsing.h"
#include "timeline/analysis/replay/graph_draft.h"
#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/analysis/replay/predicted_steps.h"
#include "timeline/base/units.h"

using namespace warpline;
using namespace warpline::test;

namespace {

using Op = Program::Op;

ReportRequest wholeRun(Traces traces) { return {std::move(traces), {.rangeName = "run"}}; }

/// Makes one random change to the program, and returns the same for a replay of its first recording.
Change changeAtRandom(Program& program, const TraceSet& traces, std::mt19937_64& engine) {
  constexpr std::array kFactors{0.0, 0.25, 0.5, 2.0};
  constexpr std::array kCalls{"cudaStreamWaitEvent", "cudaStreamSynchronize", "cudaEventSynchronize",
                              "cudaDeviceSynchronize"};
  const std::size_t which = engine() % 4;
  const auto kind = static_cast<ChangeKind>(engine() % 3);
  if (kind == ChangeKind::Drop) {
    std::erase_if(program.statements,
                  [&](const Program::Statement& statement) { return statement.name == kCalls.at(which); });
    return parseChange(traces, kind, kCalls.at(which));
  }
  const std::string name = kind == ChangeKind::Kernel ? "kernel" + std::to_string(which)
                                                      : "host" + std::string(1, static_cast<char>('A' + which));
  const double factor = kFactors.at(engine() % 4);
  for (Program::Statement& statement : program.statements) {
    if (statement.name == name && statement.op != Op::ProfilerStall)
      statement.length = std::llround(static_cast<double>(statement.length) * factor);
  }
  return parseChange(traces, kind, name + "=" + formatNumber(factor));
}

void checkPathCoversScope(const ReportRequest& request) {
  const PathPtr path = criticalPathOf(request, GraphSize::Full, Job());
  Time at = path->graph->span().start;
  for (const PathSegment& segment : path->segments) {
    if (std::exchange(at, segment.span.end) != segment.span.start || at < segment.span.start)
      FAIL("The path has a hole before " << at.ns);
  }
  CHECK(at == path->graph->span().end);
  CHECK(gainOf(*request.traces, *path->graph, {}, Job()).time.ns == 0);
}

/// As changeAtRandom(), but with pinning and graphs among the changes, and with kernels that still take some time.
Change changeAnything(Program& program, const TraceSet& traces, std::mt19937_64& engine) {
  const std::uint64_t choice = engine() % 6;
  if (choice < 2) {
    program.pinnedRate = 40;
    program.keepsMemcpy = choice == 0;
    return {.kind = ChangeKind::Pinned, .amount = 40, .keepsCalls = program.keepsMemcpy};
  }
  if (choice == 2) {
    program.capturesBursts = true;
    return parseChange(traces, ChangeKind::Graph, "burst");
  }
  if (choice > 3) return changeAtRandom(program, traces, engine);
  for (Program::Statement& statement : program.statements) {
    if (statement.name.starts_with("kernel")) statement.length /= 2;
  }
  return parseChange(traces, ChangeKind::Kernel, "*=0.5");
}

/// How far the prediction is from the simulation of the changed program, in percent of the measured time. Nothing if it
/// is refused.
std::optional<double> errorOfRandomChange(std::uint64_t seed, Program::Damage damage) {
  Program program = Program::random(seed, Program::Repertoire::All);
  const ReportRequest request = wholeRun(program.record(damage, seed));
  checkPathCoversScope(request);
  std::mt19937_64 engine(seed);
  const Change change = changeAnything(program, *request.traces, engine);
  UNSCOPED_INFO(change.describe());
  const Prediction prediction = predict(request, {change}, GraphSize::Full, Job());
  if (!prediction.predicted) return std::nullopt;
  return std::abs(percentOf(*prediction.predicted - Duration{program.simulate()}, prediction.measured));
}

Change scaling(const Traces& traces, std::string_view text) { return parseChange(*traces, ChangeKind::Kernel, text); }

std::int64_t microsecondsAfter(const Traces& traces, const Changes& changes) {
  return predict({traces}, changes, GraphSize::Full, Job()).predicted.value().ns / 1000;
}

/// Ten steps of `period` µs, each of which `play` writes from its start.
Traces repeated(std::int64_t period, const std::function<void(Scene&, std::int64_t)>& play) {
  return stage([&](Scene& scene) {
    for (std::int64_t start = 0; start < 10 * period; start += period) {
      scene.range({start, start + period}, "step");
      play(scene, start);
    }
  });
}

void launchStorm(Scene& scene, std::int64_t at) {
  for (std::int64_t i = 0; i < 50; ++i) scene.kernel({at + 20 * i + 5, at + 20 * i + 7});
}

std::function<void(Scene&, std::int64_t)> hostWorkIn(const char* range) {
  return [range](Scene& scene, std::int64_t at) {
    scene.range({at + 1, at + 1800}, range);
    scene.kernel({at + 1805, at + 1995});
  };
}

}  // namespace

TEST_CASE("Replaying a change equals simulating the changed program") {
  const Program::Repertoire repertoire = GENERATE(Program::Repertoire::Streams, Program::Repertoire::ManyStreams);
  const bool hasManyStreams = repertoire == Program::Repertoire::ManyStreams;
  // Among dozens of streams, some work ends by chance within a call's length of what a wait was really for.
  const std::int64_t tolerance = hasManyStreams ? 4000 : 0;
  for (std::uint64_t seed = 0; seed < (hasManyStreams ? 40 : 150); ++seed) {
    CAPTURE(repertoire, seed);
    Program program = Program::random(seed, repertoire);
    const ReportRequest request = wholeRun(program.record());
    checkPathCoversScope(request);
    const std::int64_t measured = program.simulate();
    std::mt19937_64 engine(seed);
    Changes changes;
    for (int i = 0; i < 3; ++i) {
      Program changed = program;
      const Change change = changeAtRandom(changed, *request.traces, engine);
      if (std::ranges::count(changes, change.subject, &Change::subject) > 0) continue;
      program = changed;
      changes.push_back(change);
      INFO(change.describe());
      const Prediction prediction = predict(request, changes, GraphSize::Full, Job());
      REQUIRE(prediction.measured.ns == measured);
      REQUIRE(std::abs(prediction.predicted.value().ns - program.simulate()) <= tolerance);
    }
  }
}

TEST_CASE("With every way of waiting, and with pinning and graphs, the replay is within a point of the simulation") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    CHECK(errorOfRandomChange(seed, Program::Damage::None).value_or(100) < 1);
  }
}

TEST_CASE("With records lost at random, a prediction stays within five points or is refused") {
  int given = 0;
  constexpr int kSeeds = 200;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    CAPTURE(seed);
    const std::optional<double> error = errorOfRandomChange(seed, Program::Damage::LostRecords);
    CHECK(error.value_or(0) < 5);
    given += error ? 1 : 0;
  }
  CHECK(given > kSeeds / 10);
}

TEST_CASE("A kernel can grow by its slack, and by no more, before the run does") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Program program = Program::random(seed);
    Program::Statement& single = program.statements.insert(
        program.statements.begin() + 60, {Op::Launch, "single", 20'000, static_cast<int>(seed % 4)})[0];
    const ReportRequest request = wholeRun(program.record());
    const PathPosition position = positionOf(request, eventNamed(request.traces, "single"), Job()).value();
    const std::int64_t measured = program.simulate();
    CHECK((position.onPath.ns == 0 || position.slack.ns == 0));
    single.length += position.slack.ns;
    CHECK(program.simulate() == measured);
    ++single.length;
    CHECK(program.simulate() == measured + 1);
  }
}

TEST_CASE("Lost records, wrong ids and impossible times leave a whole path") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const Traces traces = Program::random(seed).record(Program::Damage::LostAndWrongRecords, seed);
    for (const ReportRequest& request : {wholeRun(traces), ReportRequest{traces}}) {
      checkPathCoversScope(request);
      const Prediction faster =
          predict(request, {scaling(traces, "*=0.5"), {ChangeKind::Graph}}, GraphSize::Full, Job());
      CHECK(faster.predicted.value_or(faster.measured) <= faster.measured);
      CHECK_FALSE(diagnose(request, Job()).verdict.empty());
    }
  }
}

TEST_CASE("A cycle is cut, and the measured times stay") {
  GraphDraft draft({.time = {{0}, {100}}});
  const NodeId joint = draft.expect({50}, 1);
  const NodeId later = draft.add({{50}}, {{joint}});
  draft.arrive(joint, 0, later);
  const DependencyGraph graph = draft.finish({draft.add({{80}}, {{later, EdgeKind::Work}})}, Job());
  const TraceSet none;
  CHECK(replay(graph, delaysAfter(none, graph, {}, Job()), Job()) == std::vector<Time>{{0}, {50}, {50}, {80}, {80}});
}

TEST_CASE("The path of every recorded trace covers it") {
  Job job;
  for (const char* name : {"contexts.sqlite", "stalls.sqlite", "train_b16.sqlite", "two_processes.sqlite",
                           "graph_level.sqlite", "torch_stacks.json.gz", "jax.trace.json.gz", "ranks"}) {
    CAPTURE(name);
    checkPathCoversScope({openRun({dataFile(name).string()}, {}, job)});
  }
}

TEST_CASE("A wait that the trace lacks is inferred, marked and named in the notes") {
  const Traces traces = stage([](Scene& scene) {
    scene.kernel({3, 503}, {.name = "first"});
    scene.call({5, 7}, "cudaStreamWaitEvent");
    scene.kernel({504, 604}, {.name = "second", .calledAt = 10, .stream = 8});
  });
  CHECK(microsecondsAfter(traces, {scaling(traces, "first=0.5")}) == 354);
  const PathPtr path = criticalPathOf({traces}, GraphSize::Full, Job());
  CHECK(std::ranges::count(path->segments, true, &PathSegment::isInferred) == 1);
  CHECK_THAT(notesOn(*path->graph).at(0), Catch::Contains("--cuda-event-trace=true"));
}

TEST_CASE("A launch that waits for room in the queue is not host work") {
  const Traces traces = stage([](Scene& scene) {
    for (std::int64_t i = 0; i < 600; ++i) {
      // The host stays 300 kernels ahead.
      const std::int64_t returned = i < 320 ? 3 * i + 2 : 101 * (i - 300) + 3;
      const std::int64_t called = i < 320 ? 3 * i : i == 320 ? 960 : returned - 100;
      scene.kernel({3 + 101 * i, 103 + 101 * i}, {.hasCall = false});
      scene.call({called, returned}, "cudaLaunchKernel", static_cast<std::uint32_t>(i + 1));
    }
  });
  CHECK(microsecondsAfter(traces, {scaling(traces, "*=0.1")}) == 3 + 11 * 600 - 1);
}

TEST_CASE("A collective ends no sooner than its last rank has begun") {
  Job job;
  const Traces ranks = openRun({dataFile("workloads/straggler").string()}, {}, job);
  const Prediction prediction = predict({ranks}, {scaling(ranks, "communication=0")}, GraphSize::Full, Job());
  Duration longest;
  for (const TraceId id : ranks->ids()) {
    for (const KernelRecord& kernel : (*ranks)[id].kernels()) {
      if ((*ranks)[id].traitsOf(kernel.name).isCommunication()) longest = std::max(longest, kernel.durations.total);
    }
  }
  // Most of the time in them is waiting, which faster communication does not shorten.
  CHECK(prediction.measured - prediction.predicted.value() < longest / 2);
  CHECK(prediction.predicted < prediction.measured);
  CHECK(diagnose({ranks}, Job()).bound == Bound::Straggler);
}

TEST_CASE("A graph that is broken gives no number") {
  const Traces bare = repeated(100, [](Scene& scene, std::int64_t at) {
    scene.kernel({at + 5, at + 50}, {.hasCall = false});
  });
  const Prediction prediction = predict({bare}, {scaling(bare, "work=0.5")}, GraphSize::Full, Job());
  CHECK_FALSE(prediction.predicted);
  CHECK_THAT(prediction.assumptions.at(0), Catch::Contains("without a launch call"));
  CHECK(diagnose({bare}, Job()).bound == Bound::Unknown);
  CHECK_FALSE(positionOf({bare}, eventNamed(bare, "work"), Job()));

  const Prediction opaque = predict({open(dataFile("workloads/graph_steps_whole.sqlite"))},
                                    {{.kind = ChangeKind::Kernel, .amount = 0.5}}, GraphSize::Full, Job());
  CHECK_FALSE(opaque.predicted);
  CHECK_THAT(opaque.assumptions.at(0), Catch::Contains("--cuda-graph-trace=node"));
}

TEST_CASE("The verdict tells the limits apart") {
  const auto judge = [](const Traces& traces) { return diagnose({traces}, Job()); };
  const Diagnosis launches = judge(repeated(1000, launchStorm));
  CHECK(launches.bound == Bound::Launches);
  CHECK_THAT(
      launches.verdict,
      Catch::StartsWith("Launch the kernels as a CUDA graph. A step would take about 120 µs instead of 1.00 ms."));
  CHECK(judge(repeated(2000, hostWorkIn("tokenize"))).bound == Bound::Host);
  CHECK(judge(repeated(2000, hostWorkIn("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"))).bound ==
        Bound::DataLoader);
  const auto kernelNamed = [](const char* name) {
    return [name](Scene& scene, std::int64_t at) {
      scene.kernel({at + 5, at + 100}, {.name = "first"});
      scene.kernel({at + 101, at + 990}, {.name = name, .calledAt = at + 6});
      scene.call({at + 10, at + 993}, "cudaStreamSynchronize");
    };
  };
  CHECK(judge(repeated(1000, kernelNamed("heavy"))).bound == Bound::Kernels);
  CHECK(judge(repeated(1000, kernelNamed("ncclDevKernel_AllReduce_Sum_f32_RING_LL"))).bound == Bound::Communication);
  CHECK(judge(repeated(600, [](Scene& scene, std::int64_t at) {
          for (const std::int64_t half : {at, at + 300}) {
            scene.kernel({half + 145, half + 290});
            scene.call({half + 146, half + 293}, "cudaStreamSynchronize");
          }
        })).bound == Bound::Synchronization);
  CHECK(judge(repeated(2000, [](Scene& scene, std::int64_t at) {
          scene.call({at + 2, at + 1700}, "cudaMalloc");
          scene.kernel({at + 1805, at + 1995});
        })).bound == Bound::Allocation);
  CHECK(judge(repeated(2000, [](Scene& scene, std::int64_t at) {
          scene.blockingCopy({at + 2, at + 1800}, 10 << 20);
          scene.kernel({at + 1805, at + 1995});
        })).bound == Bound::Copies);
}

TEST_CASE("Pinning makes a copy run at the rate given, beside the kernels") {
  const Traces traces = repeated(2000, [](Scene& scene, std::int64_t at) {
    scene.blockingCopy({at + 2, at + 1990}, 10'000'000);
    scene.kernel({at + 1995, at + 1999});
  });
  // The first copy starts 2 µs after its call, and the others 1 µs after each other.
  CHECK(microsecondsAfter(traces, {{.kind = ChangeKind::Pinned, .amount = 50}}) == 2 + 10 * 200 + 9);
}

TEST_CASE("A predicted step is laid beside the measured one") {
  const ReportRequest request{repeated(2000, hostWorkIn("load")), {.time = {{0}, {20'000'000}}}};
  const PredictedSteps steps = stepsOf(
      request, predict(request, {parseChange(*request.traces, ChangeKind::Host, "load=0.5")}, GraphSize::Quick, Job()),
      Job());
  CHECK(steps.measuredMean == kMicrosecond * 2000);
  CHECK(steps.predictedMean.ns == Approx(1'100'500).margin(1));
  REQUIRE(steps.work.size() == 1);
  CHECK(steps.work[0].measured == TimeRange{{1'810'000}, {2'000'000}});
  CHECK(steps.work[0].predicted.length() == steps.work[0].measured.length());
}

TEST_CASE("A scope with too many events is sampled by whole steps") {
  const Traces traces = repeated(1000, launchStorm);
  const GraphPtr graph = dependencyGraphOf({traces}, GraphSize{350}, Job());
  CHECK(graph->window.steps == 3);
  CHECK(graph->window.scaledUp(Duration{300}) == Duration{1000});
  CHECK_THAT(notesOn(*graph).at(0), Catch::Contains("a sample: 3 of the scope's 10 steps"));
}

TEST_CASE("A run of millions of events gets the finding and the share of a short run of the same steps") {
  const auto diagnosisOf = [](std::int64_t steps) {
    const Traces traces = stage([steps](Scene& scene) {
      const Scene::Kernel narrow{.name = "narrow", .shape = shapeOf(4)};
      for (std::int64_t start = 0; start < steps * 10'000; start += 10'000) {
        scene.range({start, start + 10'000}, "step");
        scene.kernel({start + 5, start + 5000}, narrow);
        for (std::int64_t at = start + 5000; at < start + 10'000; at += 50) scene.kernel({at, at + 50});
      }
    });
    return diagnose({traces}, Job());
  };
  const Diagnosis few = diagnosisOf(20);
  const Diagnosis many = diagnosisOf(static_cast<std::int64_t>(GraphSize::Full) / 200);
  REQUIRE(few.headline() != nullptr);
  REQUIRE(many.headline() != nullptr);
  CHECK_THAT(few.verdict, Catch::Contains("narrow"));
  CHECK(many.verdict == few.verdict);
}

TEST_CASE("Estimates have two digits") {
  CHECK(formatRoughly({1'149'000}) == "1.1 ms");
  CHECK(formatRoughly({283'000}) == "280 µs");
  CHECK(formatRoughly({999'700}) == "1.0 ms");
  CHECK(formatRoughly({7}) == "7 ns");
}
