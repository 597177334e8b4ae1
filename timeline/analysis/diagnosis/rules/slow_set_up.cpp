#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes slowSetUp(const RuleInput& in) {
  const Evidence calls = in.onPath([&](const PathSegment& segment) {
    const bool isCall = segment.kind == PathKind::Launch || segment.kind == PathKind::Allocation;
    return in.traitsOf(segment.event).call == CallKind::Loading || (isCall && segment.span.length() > kSetUpCall);
  });
  if (calls.time <= kSetUpCall) return {};
  return {{.action = "Warm up before measuring, or record a longer run",
           .message = fmt::format("Loading code and single slow calls take {} of the critical path, most of all in {}.",
                                  formatDuration(calls.time), quotedName(calls.subject)),
           .evidence = calls,
           .upperBound = calls.time}};
}

}  // namespace

Rule slowSetUpRule() {
  return {
      .code = "slow_set_up",
      .bound = Bound::StartUp,
      .cites = "Over 20 ms of loading code, and single launches or allocations that take as long",
      .findFixes = slowSetUp,
      .advice =
          {"This is usually paid once, as libraries start: warm up before measuring, or leave it out of the scope."},
      .hasPlace = false};
}

}  // namespace warpline
