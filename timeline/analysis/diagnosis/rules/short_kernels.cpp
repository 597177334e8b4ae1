#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/replay/launch_runs.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// Building a graph takes longer than launching fewer kernels than this.
constexpr std::int64_t kFewestLaunches = 50;

/// Into how many pieces waits cut a step, if those are too many or too small to be worth a graph each; or else 0.
/// A wait or a copy at the edge of a step leaves it in one piece.
std::int64_t tooManyPieces(const RuleInput& in) {
  constexpr std::int64_t kFewPieces = 2;
  constexpr std::int64_t kManyPieces = 8;
  std::int64_t pieces = 0;
  std::int64_t launches = 0;
  for (const auto& [thread, calls] : in.graph.threads) {
    const std::vector<std::span<const CallNodes>> runs = launchRunsOf(in.traces, in.graph, calls, OwnWork::IsCaptured);
    pieces = std::max<std::int64_t>(pieces, std::ssize(runs));
    launches = std::max<std::int64_t>(launches, std::ranges::count(calls, true, &CallNodes::launches));
  }
  const std::int64_t perStep =
      std::llround(static_cast<double>(pieces) / static_cast<double>(std::max<std::int64_t>(in.graph.window.steps, 1)));
  const bool areSmall = launches < pieces * kFewestLaunches;
  return (areSmall && perStep > kFewPieces) || (in.graph.window.steps > 0 && perStep >= kManyPieces) ? perStep : 0;
}

Fixes shortKernels(const RuleInput& in) {
  Evidence launches = in.onPath([&](const PathSegment& segment) {
    return segment.kind == PathKind::Launch && in.traitsOf(segment.event).call == CallKind::Launch;
  });
  if (launches.count < kFewestLaunches) return {};
  launches.time = in.onPath([](const PathSegment& segment) {
                      const bool isHostTime = segment.kind == PathKind::Host || segment.kind == PathKind::Launch ||
                                              segment.kind == PathKind::Call;
                      return (isHostTime && !segment.isOwnWork) || segment.kind == PathKind::Queue;
                    }).time;
  Fix fix{.action = "Launch the kernels as a CUDA graph",
          .message = fmt::format("Launching {} one by one takes {} of the critical path.",
                                 formatCount(launches.count, "kernel"), formatDuration(launches.time)),
          .evidence = launches,
          .changes = {{ChangeKind::Graph}}};
  if (const std::int64_t pieces = tooManyPieces(in); pieces > 0) {
    fix.action = "Batch the work into fewer launches, or first remove the waits between them";
    fix.message += fmt::format(" Waits for the GPU cut {} into {}.", in.graph.window.steps > 0 ? "a step" : "the run",
                               formatCount(pieces, "piece"));
    fix.advice =
        "A CUDA graph cannot hold those waits. Work on many items in one launch, or keep the values that the host "
        "waits for on the GPU, and then capture the step.";
  }
  return {fix};
}

}  // namespace

Rule shortKernelsRule() {
  return {.code = "short_kernels",
          .bound = Bound::Launches,
          .cites = "The cost of launching on the path, where that has 50 launches",
          .replay = "`--graph '*'`",
          .findFixes = shortKernels,
          .advice =
              {"Launching is the limit here: merge kernels, or replay them as a CUDA graph, whose sizes and addresses "
               "must stay the same.",
               "Launching is the limit here: fuse kernels (torch.compile), or replay them as a CUDA graph "
               "(mode=\"reduce-overhead\"), which needs fixed shapes and more memory.",
               "Launching is the limit here: put more of the work under one jax.jit, with lax.scan or vmap for loops.",
               "Launching is the limit here: work on whole arrays instead of looping, fuse operators (cupy.fuse), or "
               "capture the stream as a graph."},
          .hasPlace = false,
          .yieldsTo = {"unfused_optimizer", "small_copies"}};
}

}  // namespace warpline
