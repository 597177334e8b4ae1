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
  // Where the size was not recorded, one that can be this quick is tiny too.
  constexpr Duration kTinyTime = kMicrosecond * 30;
  if (std::ranges::none_of(in.gpus, [](const GpuProfile& gpu) { return gpu.wall.communication.ns > 0; })) return {};
  KernelSavings savings(in);
  Duration transfers;
  for (const CollectiveGroup& group : collectiveGroupsOf(in.request, in.job)) {
    const bool isTiny = group.bytes >= 0 ? group.bytes < kTinyBytes
                                         : group.name == "all_reduce" && group.total / group.count < kTinyTime;
    if (!isTiny || !group.target.event) continue;
    const Duration transfer = group.transfer.value_or(group.shortest * group.count);
    transfers += transfer;
    // The replay scales only the transfer of a collective that has partners, but all of one that has none.
    const Duration scaled = group.transfer ? group.total : transfer;
    savings.add(group.target.event->trace,
                {.total = group.total, .count = group.count, .example = group.target.event->event},
                scaled - scaled / kInBucket);
  }
  const Evidence& tiny = savings.evidence();
  if (tiny.count < std::ssize(in.gpus) * std::max(kFewestCollectives, kInBucket * in.graph.window.allSteps)) return {};
  Fix fix = savings.fix("Make fewer small collectives",
                        fmt::format("{} took {}. They are so small that their time is latency.",
                                    formatCount(tiny.count, "collective"), formatDuration(tiny.time)));
  fix.upperBound = (transfers - transfers / kInBucket) / std::ssize(in.gpus);
  return {fix};
}

}  // namespace

Rule tinyCollectivesRule() {
  return {.code = "tiny_collectives",
          .bound = Bound::Communication,
          .cites = "50 or more, and 10 a step, of under 256 KiB; or all-reduces of unknown size that take under 30 µs",
          .replay = "Without nine tenths of their transfer time",
          .findFixes = tinyCollectives,
          .advice = {"Where they do not depend on each other, send them together in larger buckets. Those of tensor "
                     "parallelism do: use fewer GPUs for each replica, a larger batch, or an all-reduce that is fused "
                     "with the normalization after it."}};
}

}  // namespace warpline
