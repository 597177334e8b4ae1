#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"

namespace warpline {
namespace {

Fixes straggler(const RuleInput& in) {
  if (!in.ranks.straggler) return {};
  const Straggler& slow = *in.ranks.straggler;
  Evidence evidence{.subject = slow.title, .count = slow.timesLast, .time = slow.cost, .example = {slow.files[0]}};
  evidence.example = slow.target.event.value_or(evidence.example);
  evidence.longest = slow.target.span.value_or(TimeRange());
  return {{.action = fmt::format("{} {} the other ranks waiting. {} Even that out", slow.title,
                                 slow.areSeveral ? "keep" : "keeps", slow.reason),
           .message = describeStraggler(in.ranks),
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
