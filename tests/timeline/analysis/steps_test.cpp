#include "timeline/analysis/steps/steps.h"

#include <cmath>
#include <random>

#include "tests/support/catch.h"
#include "tests/support/scene.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/analysis/steps/step_table.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// Eight steps of three kernels. The first and the sixth are slow, through the kernel `b`.
Traces training(bool hasRanges) {
  return stage([=](Scene& scene) {
    std::int64_t at = 100;
    for (int step = 0; step < 8; ++step) {
      const std::int64_t extra = step == 0 || step == 5 ? 2000 : 0;
      scene.kernel({at + 10, at + 100}, {.name = "a"});
      scene.kernel({at + 105, at + 300 + extra}, {.name = "b"});
      scene.kernel({at + 305 + extra, at + 400 + extra}, {.name = "c"});
      if (hasRanges) scene.range({at, at + 450 + extra}, "iteration " + std::to_string(step));
      at += 500 + extra;
    }
  });
}

ReportRequest steadyPartOf(Traces traces) {
  return narrowed({std::move(traces), {.part = RunPart::SteadySteps}}, Job());
}

/// One item for each letter, 100 µs apart. U is an upload and W a wait, a dot is a pause, and the others are kernels.
Traces program(const std::string& letters) {
  return stage([&](Scene& scene) {
    std::int64_t at = 100;
    for (const char letter : letters) {
      if (letter == 'W') {
        scene.call({at - 15, at - 8}, "cudaDeviceSynchronize");
        continue;
      }
      if (letter == 'U') scene.blockingCopy({at - 2, at + 92}, 1000);
      if (letter != '.' && letter != 'U') scene.kernel({at, at + 90}, {.name = std::string(1, letter), .stream = 9});
      at += 100;
    }
  });
}

std::string times(int count, const std::string& letters) {
  std::string all;
  for (int i = 0; i < count; ++i) all += letters;
  return all;
}

/// In items, to a tenth of one; 0 where there are no steps.
double stepLengthOf(const Traces& traces) {
  return std::round(stepTimeOf(steadyPartOf(traces), Job()).value_or(StepTime()).mean.real() / 10'000) / 10;
}

}  // namespace

TEST_CASE("steps are found from ranges, or else from the sequence of kernels") {
  const bool hasRanges = GENERATE(true, false);
  const ReportRequest request{training(hasRanges)};
  const TablePtr steps = stepTable(request, Job());
  CHECK(columnOf(steps, "kind") ==
        Texts{"warm_up", "typical", "ordinary", "ordinary", "ordinary", "outlier", "ordinary", "ordinary"});
  CHECK(columnOf(steps, "kernels") == Texts(8, "3"));
  CHECK(columnOf(steps, "pause_ns").at(1) == (hasRanges ? "50000" : "0"));
  CHECK_THAT(columnOf(steps, "differences").at(5), mentions("b +2"));
  CHECK(steadyPartOf(request.traces).scope.time.start.ns == (hasRanges ? 2'600'000 : 2'500'000));
}

TEST_CASE("a real training run has one slow first step") {
  const TablePtr steps = stepTable({open(dataFile("train_b16.sqlite"))}, Job());
  const Texts kinds = columnOf(steps, "kind");
  CHECK(std::pair(kinds.at(0), std::ranges::count(kinds, "warm_up")) ==
        std::pair(std::string("warm_up"), std::ptrdiff_t{1}));
  CHECK(std::stod(columnOf(steps, "duration_ns").at(0)) == Approx(3.5e9).epsilon(0.05));
}

TEST_CASE("where nothing repeats there are no steps, and no warm-up to leave out") {
  const ReportRequest request{stage([](Scene& scene) {
    for (std::int64_t i = 1; i < 30; ++i) scene.kernel({100 * i, 100 * i + 50}, {.name = "k" + std::to_string(i)});
  })};
  CHECK(stepTable(request, Job())->rowCount() == 0);
  CHECK_THROWS_WITH(narrowed({request.traces, {.part = RunPart::AfterWarmUp}}, Job()), mentions("No step repeats"));
}

TEST_CASE("an inferred step is the shortest period that covers the whole loop") {
  CHECK(stepLengthOf(program(times(20, "a"))) == 1);
  CHECK(stepLengthOf(program(times(6, times(32, "abcd") + "z"))) == 129);
  CHECK(stepLengthOf(program(times(8, times(5, "U") + "a"))) == 6);
  CHECK(stepLengthOf(program(times(8, times(6, "ab") + "W"))) == 12);
  CHECK(stepLengthOf(program("xyxz" + times(9, "abaab") + "q")) == 5);
  CHECK(stepLengthOf(program(times(300, "U") + times(9, "abc"))) == 3);
  // In a multigrid cycle, no kernel and no pair of kernels comes only once.
  CHECK(stepLengthOf(program(times(9, times(6, "ssr") + times(6, "s") + times(6, "pss")))) == 42);
  // The batches of a validation begin as the steps do.
  CHECK(stepLengthOf(program(times(20, "abcdefghij") + times(8, "abc") + times(20, "abcdefghij"))) == 10);
  // A step that uploads its batch stays the step where every tenth also logs, and the logging counts.
  CHECK(stepLengthOf(program(times(6, times(10, "Uabcdefghijklmnopqrs") + "z"))) == Approx(20.1).margin(0.02));
}

TEST_CASE("the period of a random loop is found behind a random start-up") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    std::mt19937_64 engine(seed);
    const auto letters = [&](std::size_t count, char first) {
      std::string text(count, first);
      for (char& letter : text) letter = static_cast<char>(first + engine() % 12);
      return text;
    };
    const std::string step = letters(5 + engine() % 40, 'a') + "z";
    INFO(step);
    CHECK(stepLengthOf(program(letters(engine() % 20, 'A') + times(8, step))) == static_cast<double>(step.size()));
  }
}

TEST_CASE("of several loops the longest is taken, and a run of like phases is judged whole") {
  const ReportRequest longer = steadyPartOf(program(times(10, "ab") + times(40, "xyz")));
  CHECK(stepLengthOf(longer.traces) == 3);
  CHECK_THAT(describePart(longer, Job()), mentions("inferred") && mentions("a loop of “a” (2.00 ms)"));
  const ReportRequest alike = steadyPartOf(program(times(50, "ab") + times(40, "xyz")));
  CHECK(alike.scope.isWhole());
  CHECK_THAT(describePart(alike, Job()), mentions("judged whole"));
}

TEST_CASE("a run that uploads, computes briefly and downloads is judged whole") {
  const auto run = [](bool downloads) {
    return steadyPartOf(stage([=](Scene& scene) {
      scene.blockingCopy({0, 20'000}, 1 << 28);
      for (std::int64_t at = 20'010; at < 21'000; at += 100) scene.kernel({at, at + 90});
      if (downloads) scene.blockingCopy({21'010, 41'000}, 1 << 28);
    }));
  };
  CHECK(run(true).scope.isWhole());
  CHECK(run(false).scope.time.start.ns == 20'010'000);
}

TEST_CASE("the warm-up includes a false first step before the slow one") {
  const Traces traces = program(times(2, "abc") + times(200, ".") + times(12, "abc"));
  CHECK(std::ssize(findSteps({traces}, Job())->afterWarmUp()) == 11);
}

TEST_CASE("what recurs counts toward the step time, and what happens once is named and left out") {
  const ReportRequest once = steadyPartOf(program(times(10, "abc") + times(90, ".") + times(10, "abc")));
  CHECK(stepLengthOf(once.traces) == 3);
  CHECK(once.scope.skipped.size() == 1);
  CHECK_THAT(describePart(once, Job()), mentions("step 11 (once 9.30 ms)"));
  CHECK(narrowed(once, Job()).scope == once.scope);
  CHECK(widened(once).scope.isWhole());
  CHECK(stepLengthOf(program("abc" + times(5, times(3, "abc") + "....abc"))) == 4);
}
