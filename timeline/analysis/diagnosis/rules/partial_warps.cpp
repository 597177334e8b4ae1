#include <fmt/format.h>

#include "timeline/analysis/diagnosis/kernel_savings.h"
#include "timeline/base/units.h"
#include "timeline/table/launch_fit.h"

namespace warpline {
namespace {

Fixes partialWarps(const RuleInput& in) {
  return fixesOfLaunches(
      in, "Use whole warps in the blocks of {}",
      [](TraceId /*id*/, const Trace& trace, const Launch& launch) -> std::optional<LaunchSaving> {
        const std::int64_t warp = std::max(trace.gpus()[indexOf(launch.gpu)].warpSize, kWarpSize);
        const std::int64_t threads = launch.block.volume();
        // With less than a warp's work in all, there is nothing to regroup.
        const bool isTiny = launch.grid.volume() < warp && launch.grid.volume() * std::min(threads, warp) < warp;
        if (threads % warp == 0 || threads > kMaxThreadsPerBlock || isTiny) return std::nullopt;
        const std::int64_t lanes = (threads / warp + 1) * warp;
        return LaunchSaving{1 - static_cast<double>(threads) / static_cast<double>(lanes),
                            fmt::format("has blocks of {}, which leave {} of their warps' {} lanes unused",
                                        formatCount(threads, "thread"), lanes - threads, lanes)};
      });
}

}  // namespace

Rule partialWarpsRule() {
  return {.code = "partial_warps",
          .bound = Bound::Kernels,
          .cites = "Blocks that are not whole warps",
          .replay = "Without the unused lanes' share",
          .findFixes = partialWarps,
          .advice = {"Make the threads of a block a multiple of the warp size, such as 128 or 256."}};
}

}  // namespace warpline
