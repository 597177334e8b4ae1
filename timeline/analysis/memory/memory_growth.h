#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"

namespace warpline {

/// What a memory snapshot keeps from step to step. A snapshot has no kernels to find steps in, so they are found in its
/// stacks: a step begins whenever the program comes back to the first site (BlockLines::siteOf()) of its loop.
/// Memory is compared at those moments, leaving out the first step, which makes what the later ones reuse.
struct MemoryGrowth {
  /// With fewer, growth cannot be told from warming up.
  static constexpr std::int64_t kFewestSteps = 4;
  /// A loop that makes this share of the allocations is the program's main loop.
  static constexpr double kMainLoopPercent = 75;

  struct Line {
    /// A position in BlockLines::lines().
    std::uint32_t line = 0;
    double bytesPerStep = 0;
    /// What it has alive at the end, or with `isFreed` at the start of the last step.
    double bytes = 0;
    std::int64_t blocks = 0;
    /// The memory is freed after the loop, as a function's variables are when it returns.
    bool isFreed = false;
  };

  std::int64_t steps = 0;
  /// About this share of the history's allocations was made in those steps.
  double percent = 0;
  /// The lines that grow throughout, the fastest first. Memory that is freed afterward counts only in the main loop.
  std::vector<Line> lines;
  /// How much more all lines together hold at the start of the last step than at that of the second.
  double rise = 0;
};

/// Of one counter's blocks, up to `end`. O(allocations × log steps).
[[nodiscard]] MemoryGrowth memoryGrowthOf(const Trace& trace, RowId counter, Time end, const Job& job);

/// What follows the first step of a snapshot's main loop, on the trace's clock. Nothing where it has no such loop.
[[nodiscard]] std::optional<TimeRange> afterWarmUpOfSnapshot(const Trace& trace, const Job& job);

}  // namespace warpline
