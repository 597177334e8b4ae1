#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes exposedCommunication(const RuleInput& in) {
  // Without any compute, as in a benchmark of the network, there is nothing to hide it behind.
  if (std::ranges::none_of(in.gpus, [](const GpuProfile& gpu) { return gpu.wall.compute.ns > 0; })) return {};
  const Evidence kernels = in.onPath([&](const PathSegment& segment) {
    return segment.kind == PathKind::Communication && in.traitsOf(segment.event).isCommunication();
  });
  const std::vector<SharedName> names =
      namesWhere(in.traces, [](const Trace& trace, NameId name) { return trace.traitsOf(name).isCommunication(); });
  // The time of a collective without its partners includes their lateness, which no overlap is sure to hide.
  const bool includesWaiting = in.graph.gaps.unpairedCollectives > 0;
  return {
      {.action =
           includesWaiting
               ? "Open the other ranks' files to see whether one is late, or else overlap communication with compute"
               : "Overlap communication with compute",
       .message = fmt::format("The run waited {} for communication, such as {}.{}", formatDuration(kernels.time),
                              quotedName(kernels.subject),
                              includesWaiting ? " That includes any waiting for other ranks." : ""),
       .evidence = kernels,
       .changes = {{ChangeKind::Kernel, names, "Communication", 0}}}};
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
