#include "timeline/analysis/diagnosis/diagnosis.h"

#include "app/files/open_run.h"
#include "tests/support/scene.h"
#include "timeline/analysis/replay/prediction.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/units.h"
#include "timeline/names/thread_activity.h"

using namespace warpline;
using namespace warpline::test;

namespace {

ReportRequest byDefault(const std::string& name) {
  Job job;
  return narrowed({openRun({dataFile(name).string()}, {}, job), {.part = RunPart::SteadySteps}}, job);
}

void checkVerdictIsFirstFinding(const ReportRequest& request) {
  const Diagnosis diagnosis = diagnose(request, Job());
  INFO(diagnosis.verdict);
  CHECK(std::ranges::is_sorted(diagnosis.findings, std::greater<>(), &Finding::percent));
  for (const Finding& finding : diagnosis.findings) {
    CHECK(finding.percent == Approx(percentOf(finding.saving, diagnosis.scopeTime)));
    CHECK(finding.percent <= 100);
  }
  if (diagnosis.headline() == nullptr) {
    CHECK_THAT(diagnosis.verdict, !mentions("instead of"));
    CHECK((diagnosis.findings.empty() || diagnosis.findings.front().percent < 10));
    return;
  }
  const Finding& first = diagnosis.findings.front();
  const auto after = [&](double percent) {
    return Duration{std::llround(diagnosis.path.total.real() * (1 - percent / 100))};
  };
  CHECK(diagnosis.bound == first.bound);
  CHECK(first.leastPercent <= first.percent);
  CHECK(first.percent <= first.mostPercent);
  CHECK_THAT(diagnosis.verdict,
             Catch::StartsWith(first.action) && (mentions(formatRoughly(after(first.leastPercent)) + " instead of") ||
                                                 mentions(formatPercent(std::round(first.mostPercent)) + " of")));
  CHECK(diagnosis.predictedStep.value_or(after(first.percent)) == after(first.percent));
}

}  // namespace

TEST_CASE("a thread that is sampled asleep until the GPU is done has waited for it") {
  const auto boundWith = [](std::int64_t kernelTime) {
    const Traces traces = stage([=](Scene& s) {
      for (std::int64_t at = 0; at < 40'000; at += 10'000) {
        s.kernel({at + 5, at + kernelTime});
        s.sample({at + 1000, at + 9000}, {"a.py(3): step", kActivityFrames.at(indexOf(ThreadActivity::Asleep))});
      }
    });
    return diagnose({traces}, Job()).path.parts.at(0).kind;
  };
  CHECK(boundWith(9900) == PathKind::Kernel);
  CHECK(boundWith(3000) == PathKind::Host);
}

TEST_CASE("a copy whose call began before the scope is pinned too") {
  const Traces traces = stage([](Scene& s) {
    s.kernel({5, 90});
    s.blockingCopy({100, 10'104}, 50'000'000);
    s.kernel({10'110, 10'200});
  });
  const Diagnosis diagnosis = diagnose({traces, {.time = {{101'000}, kAllTime.end}}}, Job());
  CHECK(diagnosis.findings.at(0).code == "pageable_copy");
  CHECK(diagnosis.findings.at(0).percent == Approx(89).margin(1));
}

TEST_CASE("the verdict is the first finding, on every fixture and in both scopes") {
  int judged = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(dataFile(""))) {
    const std::string name = entry.path().filename().string();
    const bool isTrace =
        name.ends_with(".sqlite") || name.ends_with(".gz") || name.ends_with(".xz") || name.ends_with(".json");
    if (!isTrace) continue;
    INFO(entry.path().string());
    Traces traces;
    try {
      traces = open(entry.path());
    } catch (const InputError&) {
      // Saved views and damaged files lie among the traces.
      continue;
    }
    checkVerdictIsFirstFinding({traces});
    checkVerdictIsFirstFinding(narrowed({traces, {.part = RunPart::SteadySteps}}, Job()));
    ++judged;
  }
  CHECK(judged > 80);
}

TEST_CASE("a finding's gain is what the prediction of its changes gives") {
  const ReportRequest request = byDefault("train_b16.sqlite");
  const Finding first = diagnose(request, Job()).findings.at(0);
  CHECK(first.code == "short_kernels");
  CHECK(first.saving <= first.evidence.time);
  CHECK(-predict(request, first.changes, GraphSize::Quick, Job()).changePercent().value() ==
        Approx(first.percent).margin(0.1));
}

TEST_CASE("a graph does not claim the program's own work between launches") {
  const Diagnosis diagnosis = diagnose(byDefault("workloads/host_work_between_launches.json.gz"), Job());
  CHECK(diagnosis.bound == Bound::Host);
  CHECK_THAT(diagnosis.verdict, mentions("“tokenize”"));
  CHECK(std::ranges::count(diagnosis.findings, "short_kernels", &Finding::code) == 0);
}

TEST_CASE("a busy GPU gets no fix, but what fills its step and how long start-up took") {
  const Diagnosis diagnosis = diagnose(byDefault("programs/healthy.sqlite.xz"), Job());
  CHECK(diagnosis.findings.empty());
  CHECK(diagnosis.bound == Bound::Kernels);
  CHECK_THAT(diagnosis.verdict, Catch::StartsWith("No fix stands out: the run is healthy") &&
                                    mentions("An inferred step takes 37.") && mentions("Start-up takes most"));
}

TEST_CASE("threads that start together and overtake each other in one stream need their own") {
  const Finding first = diagnose(byDefault("programs/workers.sqlite.xz"), Job()).findings.at(0);
  CHECK(first.code == "serialized_streams");
  // The real fix gained 83 %.
  CHECK(first.percent == Approx(83).margin(8));
}

TEST_CASE("a wait that is under way when the scope begins is not host work") {
  const Traces traces = stage([](Scene& s) {
    s.kernel({5, 2000});
    s.kernel({2001, 9000}, {.calledAt = 6});
    s.call({10, 9003}, "cudaDeviceSynchronize");
    s.kernel({9010, 9100});
  });
  const Diagnosis diagnosis = diagnose({traces, {.time = {{2'000'000}, kAllTime.end}}}, Job());
  CHECK(diagnosis.bound == Bound::Kernels);
  CHECK(diagnosis.path.parts.at(0).time == kMicrosecond * 7089);
}

TEST_CASE("the verdict on scattered ranges leaves out what lies between them") {
  const Traces traces = stage([](Scene& s) {
    for (std::int64_t at = 0; at < 30'000; at += 10'000) {
      s.range({at, at + 1000}, "compute");
      s.kernel({at + 5, at + 998});
      s.call({at + 5, at + 999}, "cudaDeviceSynchronize");
    }
  });
  const Diagnosis diagnosis = diagnose({traces, {.rangeName = "compute"}}, Job());
  CHECK(diagnosis.scopeTime == kMillisecond * 3);
  CHECK(diagnosis.findings.empty());
  CHECK(diagnosis.bound == Bound::Kernels);
}

TEST_CASE("a stream that works only during start-up is judged there") {
  const Traces traces = stage([](Scene& s) {
    s.kernel({5, 100}, {.name = "load", .stream = 13});
    for (std::int64_t at = 1000; at < 9000; at += 1000) {
      s.range({at, at + 1000}, "step");
      s.kernel({at + 5, at + 995});
    }
  });
  CHECK_THAT(diagnose(narrowed({traces, {.stream = 13, .part = RunPart::SteadySteps}}, Job()), Job()).verdict,
             mentions("“load”"));
}

TEST_CASE("the time spent measuring counters is not the program's start-up") {
  const ReportRequest request = byDefault("../../resources/samples/pipeline.sqlite");
  CHECK_THAT(diagnose(request, Job()).verdict, !mentions("Start-up"));
  CHECK_THAT(describePart(request, Job()), mentions("steps in which counters were measured"));
}

TEST_CASE("a finding under a scope of ranges counts only what they launched") {
  const Finding first = diagnose({open(dataFile("stalls.sqlite")), {.rangeName = "C"}}, Job()).findings.at(0);
  // Pinned, the copies still take a tenth of their time.
  CHECK(first.percent == Approx(88).margin(1));
  CHECK_THAT(first.message, mentions("5 transfers"));
}
