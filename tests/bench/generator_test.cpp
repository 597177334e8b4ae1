#include "tests/bench/generator.h"

#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/analysis/statistics/range_stats.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("all forms of a generated trace import to the same figures") {
  const auto [shape, streams] = GENERATE(table<bench::Shape, std::int64_t>({{bench::Shape::Training, 40},
                                                                            {bench::Shape::OneStream, 1},
                                                                            {bench::Shape::ThousandStreams, 1000},
                                                                            {bench::Shape::TenThousandThreads, 5}}));
  std::vector<std::vector<std::int64_t>> figures;
  for (const bench::Form form : {bench::Form::NsysSqlite, bench::Form::PyTorchJson, bench::Form::NsysReport}) {
    const Path path = newPath();
    bench::generate({124 * 400, shape, form}, path);
    const Traces traces = open(path);
    CHECK(std::vector{totals(traces).linkedKernels, totals(traces).streamsWithKernels,
                      sumOf(rangeTable({traces}, Job()), "kernels", "backward")} ==
          std::vector<std::int64_t>{24000, streams, 8000});
    figures.push_back({totals(traces).kernelTime.ns, totals(traces).kernelBusy.ns, traces->extent().length().ns});
  }
  CHECK(figures[0] == figures[1]);
  CHECK(figures[0] == figures[2]);
}
