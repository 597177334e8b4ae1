#include "tests/support/catch.h"
#include "tests/support/scene.h"
#include "timeline/analysis/comparison/comparison_tables.h"
#include "timeline/analysis/comparison/run_alignment.h"

using namespace warpline;
using namespace warpline::test;

namespace {

struct Work {
  std::string name;
  std::int64_t length;
  /// Added in every other step.
  std::int64_t jitter = 0;
  std::int32_t registers = 32;
};

Traces runOf(int steps, const std::vector<Work>& works, std::int64_t pause = 10) {
  return stage([&](Scene& scene) {
    std::int64_t at = 100;
    for (int step = 0; step < steps; ++step) {
      const std::int64_t start = at;
      for (const Work& work : works) {
        const std::int64_t end = at + pause + work.length + step % 2 * work.jitter;
        scene.kernel({at + pause, end}, {.name = work.name, .shape = shapeOf(1056, work.registers)});
        at = end;
      }
      scene.range({start, at}, "step");
    }
  });
}

Comparison compare(const Traces& before, const Traces& after) {
  return compareRuns({sideBySide(*before, *after), {.part = RunPart::SteadySteps}}, Job());
}

}  // namespace

TEST_CASE("kernels match by name, then by short name; a change within their spread is noise") {
  const TablePtr table = kernelChangeTable(compare(
      runOf(6, {{"density", 100, 0, 128}, {"scan(int)", 400}, {"old", 50}, {"shaky", 100, 20}, {"steady", 10}}),
      runOf(6, {{"density", 500, 0, 64}, {"scan(long)", 200}, {"fresh", 80}, {"shaky", 102, 20}, {"steady", 10}})));
  CHECK(columnOf(table, "short_name") == Texts{"density", "scan", "fresh", "old", "shaky", "steady"});
  CHECK(columnOf(table, "verdict") == Texts{"slower", "faster", "new", "gone", "noise", "same"});
  CHECK(Texts{columnOf(table, "registers")[0], columnOf(table, "occupancy")[0], columnOf(table, "change_percent")[0]} ==
        Texts{"128 → 64", "25% → 50%", "400"});
}

TEST_CASE("a single launch has changed only if by more than a hundredth") {
  CHECK(compare(runOf(1, {{"a", 1000}}), runOf(1, {{"a", 1005}})).kernels.at(0).verdict == KernelTrend::Noise);
  CHECK(compare(runOf(1, {{"a", 1000}}), runOf(1, {{"a", 1020}})).kernels.at(0).verdict == KernelTrend::Slower);
}

TEST_CASE("runs of different length compare by the step") {
  const Comparison runs = compare(runOf(4, {{"a", 100}, {"b", 100}}), runOf(12, {{"a", 110}, {"b", 100}}, 30));
  CHECK(runs.growthPercent() == Approx(5));
  CHECK(runs.kernels.at(0).change == 10'000);
  CHECK_THAT(describeComparison(runs),
             mentions("per step") && mentions("4 and 12 steps") && mentions("220.0 µs → 270.0 µs"));
  CHECK(columnOf(idleChangeTable(runs, Job()), "cause").at(0) == "host");
}

TEST_CASE("two runs align at their first kernels, or at a range of the same name and number") {
  const Traces runs = sideBySide(*runOf(5, {{"a", 100}}), *runOf(5, {{"a", 300}}, 50));
  CHECK(alignedAtStart(*runs)->clock(idAt<TraceId>(1)).offset.ns == -40'000);
  const EventRef third{TraceId{}, idAt<EventId>(indexOf(eventNamed(runs, "step").event) + 2)};
  CHECK(alignedAtRange(*runs, third, Job())->clock(idAt<TraceId>(1)).offset.ns == 2 * (110'000 - 350'000));
  const Traces shorter = sideBySide(*runOf(5, {{"a", 100}}), *runOf(2, {{"a", 100}}));
  CHECK_THROWS_AS(alignedAtRange(*shorter, third, Job()), InputError);
}

TEST_CASE("a kernel outside the steps is judged by its total, also where the runs differ in length") {
  const auto run = [](std::int64_t steps, std::int64_t setUp) {
    return stage([=](Scene& scene) {
      scene.kernel({10, 10 + setUp}, {.name = "set_up"});
      for (std::int64_t at = 1000; at < 1000 + 300 * steps; at += 300) {
        scene.kernel({at + 100, at + 300});
        scene.range({at, at + 300}, "step");
      }
    });
  };
  const Comparison runs = compare(run(10, 5), run(12, 500));
  REQUIRE(runs.differInLength());
  CHECK(std::ranges::count(runs.kernels, KernelTrend::Slower, &KernelChange::verdict) == 1);
}

TEST_CASE("idle time per step does not grow with the number of ranks") {
  const Traces one = runOf(10, {{"work", 200}}, 100);
  const TraceSet two({one->members()[0], one->members()[0]});
  const IdleChange idle =
      compareIdle(compareRuns({sideBySide(*one, two), {.part = RunPart::SteadySteps}}, Job()), Job());
  CHECK(idle.before.at(indexOf(IdleCause::Host)) > 80'000);
  CHECK(idle.after == idle.before);
}
