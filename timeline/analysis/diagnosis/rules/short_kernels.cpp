#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes shortKernels(const RuleInput& in) {
  // Building a graph takes longer than launching fewer kernels than this.
  constexpr std::int64_t kFewestLaunches = 50;
  Evidence launches = in.onPath([&](const PathSegment& segment) {
    return segment.kind == PathKind::Launch && in.traitsOf(segment.event).call == CallKind::Launch;
  });
  if (launches.count < kFewestLaunches) return {};
  launches.time = in.onPath([](const PathSegment& segment) {
                      const bool isHostTime = segment.kind == PathKind::Host || segment.kind == PathKind::Launch ||
                                              segment.kind == PathKind::Call;
                      return (isHostTime && !segment.isOwnWork) || segment.kind == PathKind::Queue;
                    }).time;
  return {{.action = "Launch the kernels as a CUDA graph",
           .message = fmt::format("Launching {} one by one takes {} of the critical path.",
                                  formatCount(launches.count, "kernel"), formatDuration(launches.time)),
           .evidence = launches,
           .changes = {{ChangeKind::Graph}}}};
}

}  // namespace

Rule shortKernelsRule() {
  return {.code = "short_kernels",
          .bound = Bound::Launches,
          .cites = "The cost of launching on the path, where that has 50 launches",
          .replay = "`--graph '*'`",
          .findFixes = shortKernels,
          .advice = {"Launching is the limit here: merge kernels, or replay them as a CUDA graph.",
                     "Launching is the limit here: fuse kernels (torch.compile), or replay them as a CUDA graph.",
                     "Launching is the limit here: put more of the work under one jax.jit."},
          .hasPlace = false};
}

}  // namespace warpline
