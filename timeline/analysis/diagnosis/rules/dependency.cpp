#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes dependency(const RuleInput& in) {
  // A few pauses, or a small share of the time, are the price of having more than one kernel.
  constexpr std::int64_t kFewestPauses = 50;
  Evidence pauses = in.onPath([](const PathSegment& segment) { return segment.kind == PathKind::Queue; });
  if (pauses.count < kFewestPauses || percentOf(pauses.time, in.scopeTime) < kLeastVerdictPercent) return {};
  pauses.subject.clear();
  return {{.action = "Run fewer, longer kernels",
           .message = fmt::format(
               "{} were queued in time, but waited {} in all for the GPU to turn to them from the work before.",
               formatCount(pauses.count, "kernel"), formatDuration(pauses.time)),
           .evidence = pauses,
           .upperBound = pauses.time}};
}

}  // namespace

Rule dependencyRule() {
  return {.code = "dependency",
          .bound = Bound::Kernels,
          .cites = "50 or more of the GPU's pauses between queued kernels, with 5 % of the time",
          .findFixes = dependency,
          .advice = {"The host is ahead, so faster launches gain nothing. Run fewer, longer kernels.",
                     "The host is ahead, so faster launches gain nothing. Run fewer, longer kernels: fuse them "
                     "(torch.compile), or use a larger batch."},
          .hasPlace = false};
}

}  // namespace warpline
