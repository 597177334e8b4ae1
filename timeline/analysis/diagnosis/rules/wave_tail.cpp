#include <fmt/format.h>

#include "timeline/analysis/diagnosis/kernel_savings.h"
#include "timeline/base/units.h"
#include "timeline/table/launch_fit.h"

namespace warpline {
namespace {

Fixes waveTail(const RuleInput& in) {
  // The blocks of a thin last wave run faster, which makes up for a smaller share of empty slots.
  constexpr double kLeastUnfilled = 0.25;
  return fixesOfLaunches(in, "Fill the last wave of {}",
                         [&](TraceId /*id*/, const Trace& trace, const Launch& launch) -> std::optional<LaunchSaving> {
                           const std::optional<LaunchFit> fit = fitOf(trace, launch, in.request.assumedGpu);
                           if (!fit || !fit->waves || fit->waves->count <= 1) return std::nullopt;
                           const Waves& waves = *fit->waves;
                           const double unfilled = 1 - waves.fillPercent / 100;
                           if (unfilled < kLeastUnfilled) return std::nullopt;
                           return LaunchSaving{
                               unfilled,
                               fmt::format("takes {} waves: the last has {} of {} blocks", formatNumber(waves.count),
                                           formatCount(waves.tailBlocks), formatCount(waves.blocksPerWave))};
                         });
}

}  // namespace

Rule waveTailRule() {
  return {.code = "wave_tail",
          .bound = Bound::Kernels,
          .cites = "More than one wave, with a quarter or more of the waves' block slots empty",
          .replay = "Without the empty share",
          .findFixes = waveTail,
          .advice = {"Size the grid to whole waves, or use smaller blocks so that the last wave matters less."}};
}

}  // namespace warpline
