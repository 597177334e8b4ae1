#include <fmt/format.h>

#include "timeline/analysis/diagnosis/kernel_savings.h"
#include "timeline/analysis/ranks/collective_stats.h"
#include "timeline/base/units.h"
#include "timeline/query/operator_names.h"

namespace warpline {
namespace {

Fixes tinyCollectives(const RuleInput& in) {
  // Below this size, a collective's time is latency.
  constexpr std::int64_t kTinyBytes = 256 << 10;
  // Ten in one bucket take about as long as one does, so a step must have ten.
  constexpr std::int64_t kInBucket = 10;
  constexpr std::int64_t kFewestCollectives = 50;
  if (std::ranges::none_of(in.traces.ids(),
                           [&](TraceId id) { return keyNamed(in.traces[id], "In msg nelems").has_value(); }))
    return {};
  KernelSavings savings(in);
  for (const CollectiveGroup& group : collectiveGroupsOf(in.request, in.job)) {
    if (group.bytes < 0 || group.bytes >= kTinyBytes || !group.target.event) continue;
    // The waiting for other ranks stays as it is.
    const Duration transfer = group.transfer.value_or(group.shortest * group.count);
    savings.add(group.target.event->trace,
                {.total = group.total, .count = group.count, .example = group.target.event->event},
                transfer - transfer / kInBucket);
  }
  const Evidence& tiny = savings.evidence();
  if (tiny.count < std::ssize(in.gpus) * std::max(kFewestCollectives, kInBucket * in.graph.window.allSteps)) return {};
  return {savings.fix("Send the small collectives together",
                      fmt::format("{} of under 256 KiB took {}. At that size their time is latency.",
                                  formatCount(tiny.count, "collective"), formatDuration(tiny.time)))};
}

}  // namespace

Rule tinyCollectivesRule() {
  return {.code = "tiny_collectives",
          .bound = Bound::Communication,
          .cites = "50 or more, and 10 a step, of under 256 KiB",
          .replay = "Without nine tenths of their transfer time",
          .findFixes = tinyCollectives,
          .advice = {"Where they do not depend on each other, send them together in larger buckets."}};
}

}  // namespace warpline
