#pragma once

#include "app/files/open_run.h"
#include "tests/bench/generator.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

namespace warpline::test {

/// A new folder with a file of 200 steps for each rank. Each clock is 7 ms and 5 ppm ahead of the one before.
[[nodiscard]] inline Path generateRanks(int count, int straggler, bench::Form form = bench::Form::NsysSqlite) {
  Path folder = newPath().parent_path();
  for (int rank = 0; rank < count; ++rank) {
    bench::generate({.events = std::int64_t{124} * 200,
                     .shape = bench::Shape::OneStream,
                     .form = form,
                     .rank = bench::Rank{rank, straggler, std::int64_t{7'000'000} * rank, 5e-6 * rank}},
                    folder / ("rank" + std::to_string(rank) + (form == bench::Form::NsysSqlite ? ".sqlite" : ".json")));
  }
  return folder;
}

/// Four NCCL ranks of PyTorch that share one GPU, so their collectives end at different times. Rank 2 loads slowly.
[[nodiscard]] inline Traces realRanks() {
  Job job;
  return openRun({dataFile("ranks")}, {}, job);
}

}  // namespace warpline::test
