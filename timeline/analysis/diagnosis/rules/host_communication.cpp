#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes hostCommunication(const RuleInput& in) {
  const Evidence calls =
      in.onPath([&](const PathSegment& segment) { return in.traitsOf(segment.event).call == CallKind::Communication; });
  return {{.action = "Keep the GPU busy during " + quotedName(calls.subject),
           .message = fmt::format("Communication on the host takes {} of the critical path, most of all in {}.",
                                  formatDuration(calls.time), quotedName(calls.subject)),
           .evidence = calls,
           .upperBound = calls.time}};
}

}  // namespace

Rule hostCommunicationRule() {
  return {.code = "host_communication",
          .bound = Bound::Communication,
          .cites = "Calls of MPI or Gloo on the path",
          .findFixes = hostCommunication,
          .advice = {"Queue GPU work before communicating, or use calls that do not block. The time includes waiting "
                     "for other ranks."}};
}

}  // namespace warpline
