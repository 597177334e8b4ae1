#include <fmt/format.h>

#include "timeline/analysis/diagnosis/kernel_savings.h"
#include "timeline/base/units.h"
#include "timeline/table/launch_fit.h"

namespace warpline {
namespace {

Fixes smallGrid(const RuleInput& in) {
  return fixesOfLaunches(in, "Fill more SMs with {}",
                         [](TraceId /*id*/, const Trace& trace, const Launch& launch) -> std::optional<LaunchSaving> {
                           const GridNeeds grid = gridNeedsOf(trace, launch);
                           if (grid.blocks == 0 || grid.blocks >= grid.smCount) return std::nullopt;
                           return LaunchSaving{
                               1 - smShareOf(trace, launch),
                               fmt::format("has {} for {} SMs", formatCount(grid.blocks, "block"), grid.smCount)};
                         });
}

}  // namespace

Rule smallGridRule() {
  return {
      .code = "small_grid",
      .bound = Bound::Kernels,
      .cites = "Fewer blocks than SMs",
      .replay = "Without the unused SMs' share",
      .findFixes = smallGrid,
      .advice =
          {"Split the work into more blocks, batch several launches into one, or run other work on another stream."},
      .yieldsTo = {"serialized_streams"}};
}

}  // namespace warpline
