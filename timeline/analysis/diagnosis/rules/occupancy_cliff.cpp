#include <fmt/format.h>

#include "occupancy/what_if.h"
#include "timeline/analysis/diagnosis/kernel_savings.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/launch_fit.h"

namespace warpline {
namespace {

Fixes occupancyCliff(const RuleInput& in) {
  // A compiler can usually shed this much without spilling.
  constexpr int kFewRegisters = 4;
  constexpr int kFewBytes = 1024;
  // Above this occupancy, more warps rarely hide more latency.
  constexpr double kHighPercent = 50;
  return fixesOfLaunches(
      in, "Fit one more block on an SM for {}",
      [&](TraceId /*id*/, const Trace& trace, const Launch& launch) -> std::optional<LaunchSaving> {
        const std::optional<LaunchFit> fit = fitOf(trace, launch, in.request.assumedGpu);
        // With one wave or less, all blocks are resident as it is.
        if (!fit || !fit->waves || fit->waves->count <= 1 || fit->occupancy.percent > kHighPercent) return std::nullopt;
        const std::optional<NextBlock> next =
            nearestChange(*limitsOf(trace.gpus()[indexOf(launch.gpu)], in.request.assumedGpu), *blockNeedsOf(launch));
        if (!next || next->threads || next->barriers || next->largerCarveOut) return std::nullopt;
        const int registers = launch.registers - next->registers.value_or(launch.registers);
        const int bytes = launch.sharedBytes - next->sharedBytes.value_or(launch.sharedBytes);
        const bool wouldSpill = registers > 0 && launch.localBytes > 0;
        if (registers > kFewRegisters || bytes > kFewBytes || wouldSpill) return std::nullopt;
        std::vector<std::string> excess;
        if (registers > 0) excess.push_back(formatCount(registers, "register"));
        if (bytes > 0) excess.push_back(formatCount(bytes, "shared byte"));
        return LaunchSaving{1 - static_cast<double>(fit->occupancy.blocksPerSm) / next->result.blocksPerSm,
                            fmt::format("is {} from fitting {} blocks on an SM, not {}", joined(excess, " and "),
                                        next->result.blocksPerSm, fit->occupancy.blocksPerSm)};
      });
}

}  // namespace

Rule occupancyCliffRule() {
  return {.code = "occupancy_cliff",
          .bound = Bound::Kernels,
          .cites =
              "More than one wave, at most 50 % occupancy, and up to 4 registers or 1 KiB from one more block; not "
              "registers, if it uses local memory",
          .replay = "Faster by the share that the block adds",
          .findFixes = occupancyCliff,
          .advice = {"Try to shed that much (__launch_bounds__, -maxrregcount), and measure: registers that spill to "
                     "local memory can cost far more than the block gains."}};
}

}  // namespace warpline
