#include "timeline/analysis/steps/steps.h"

#include "tests/support/catch.h"
#include "tests/support/scene.h"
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
  CHECK(withoutWarmUp(request, Job()).start.ns == (hasRanges ? 2'600'000 : 2'610'000));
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
  CHECK_THROWS_WITH(withoutWarmUp(request, Job()), mentions("No step repeats"));
}
