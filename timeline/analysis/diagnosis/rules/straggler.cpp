#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

Fixes straggler(const RuleInput& in) {
  if (!in.ranks.straggler) return {};
  const Straggler& slow = *in.ranks.straggler;
  const std::string rank = oneLine(in.traces.title(slow.trace));
  Evidence evidence{.subject = rank,
                    .count = in.ranks.ranks[indexOf(slow.trace)].timesLast,
                    .time = slow.cost,
                    .example = {slow.trace}};
  evidence.example = slow.target.event.value_or(evidence.example);
  evidence.longest = slow.target.span.value_or(TimeRange());
  return {{.action = fmt::format("{} keeps the other ranks waiting. {} Even that out", rank, slow.reason),
           .message = describeStraggler(in.traces, in.ranks),
           .evidence = evidence,
           .upperBound = slow.cost}};
}

}  // namespace

Rule stragglerRule() {
  return {.code = "straggler",
          .bound = Bound::Straggler,
          .cites = "How much longer the median rank waits than [the slow one](comparing.md#the-straggler)",
          .findFixes = straggler,
          .advice = {"Speed up that rank, or give it less work. The other ranks can go no faster than it does."},
          .hasPlace = false};
}

}  // namespace warpline
