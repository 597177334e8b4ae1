#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes exposedCommunication(const RuleInput& in) {
  // Without any compute, as in a benchmark of the network, there is nothing to hide it behind.
  Duration compute;
  for (const GpuProfile& gpu : in.gpus) compute = std::max(compute, gpu.wall.compute);
  if (compute.ns == 0) return {};
  const Evidence kernels = in.onPath([&](const PathSegment& segment) {
    return segment.kind == PathKind::Communication && in.traitsOf(segment.event).isCommunication();
  });
  const std::vector<SharedName> names =
      namesWhere(in.traces, [](const Trace& trace, NameId name) { return trace.traitsOf(name).isCommunication(); });
  // The time of a collective without its partners includes their lateness, which no overlap is sure to hide.
  const std::int64_t unpaired = in.graph.window.scaledUp(in.graph.gaps.unpairedCollectives);
  // Overlap hides no more than there is compute, so with little of that most of the gain needs another fix.
  const bool canHide = compute > kernels.time / 2;
  Fix fix{.action = canHide ? "Overlap communication with compute" : "Communicate less, or use a faster link",
          .message = fmt::format("The run waited {} for communication, such as {}.", formatDuration(kernels.time),
                                 quotedName(kernels.subject)),
          .evidence = kernels,
          .changes = {{ChangeKind::Kernel, names, "Communication", 0}}};
  if (unpaired > 0) fix.message += " That includes any waiting for other ranks.";
  if (unpaired > in.ranks.collectives)
    fix.action = "Open the other ranks' files to see whether one is late, or else " + lowerCase(fix.action);
  if (!canHide) {
    fix.message += fmt::format(" There is only {} of compute to hide it behind.", formatDuration(compute));
    fix.advice =
        "Give each GPU more work for each message, send a smaller type, or check that NCCL uses the fastest link.";
  }
  return {fix};
}

}  // namespace

Rule exposedCommunicationRule() {
  return {.code = "exposed_communication",
          .bound = Bound::Communication,
          .cites = "Communication kernels on the path, in a scope with compute",
          .replay = "`--kernel communication=0`",
          .findFixes = exposedCommunication,
          .advice = {"Overlap it with computation, or send less."},
          .hasPlace = false,
          .yieldsTo = {"tiny_collectives"}};
}

}  // namespace warpline
