#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/ranks/collective_pairing.h"
#include "timeline/analysis/ranks/collective_stats.h"
#include "timeline/analysis/ranks/rank_summary.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// A stage has to receive before it has anything to send, whereas the ranks of a ring or a grid always do both at once.
bool mayOnlyReceive(const CollectiveGroup& group) {
  return group.name == "receive" || (group.isPointToPoint() && group.messages.empty());
}

Fixes pipelineBubble(const RuleInput& in) {
  std::vector<std::size_t> stages;
  Duration waiting;
  for (const RankWaits& rank : in.ranks.ranks) waiting += rank.forNeighbors;
  for (const Communicator& communicator : communicatorsOf(in.traces, in.job)) {
    for (const Communicator::Member& member : communicator.members) {
      if (communicator.isPointToPoint && std::ranges::count(stages, member.rank) == 0) stages.push_back(member.rank);
    }
  }
  if (stages.size() < 2 || percentOf(waiting / std::ssize(stages), in.scopeTime) < kLeastVerdictPercent) return {};
  if (std::ranges::none_of(collectiveGroupsOf(in.request, in.job), mayOnlyReceive)) return {};
  const std::vector<RankTotals> totals = rankTotalsOf(in.request, in.job);
  const auto computeOf = [&](std::size_t rank) { return totals[rank].wall.compute; };
  Duration mean;
  for (const std::size_t stage : stages) mean += computeOf(stage) / std::ssize(stages);
  const std::size_t slowest = std::ranges::max(stages, {}, computeOf);
  // Stages that all worked at once would leave only their mean on the path.
  Evidence evidence = in.onPath([](const PathSegment& segment) { return segment.kind == PathKind::Kernel; });
  const Duration bubble = std::min(evidence.time - mean, waiting / std::ssize(stages));
  const std::string stage = inSentence(Ranks::of(in.traces, in.job).all()[slowest]);
  const bool isUneven = computeOf(slowest) - mean > bubble / 3;
  evidence = {stage, std::ssize(stages), waiting / std::ssize(stages),
              in.ranks.ranks[std::ranges::min(stages, {}, computeOf)].target.event.value_or(evidence.example)};
  return {{.action = isUneven ? fmt::format("Move work from {}, which holds up the other stages of the pipeline", stage)
                              : "Shrink the pipeline's bubble with more microbatches",
           .message = fmt::format(
               "A stage waits for its neighbors for {} on average. The busiest is {}, which computes for {}, where the "
               "mean of the {} is {}.",
               formatDuration(evidence.time), stage, formatDuration(computeOf(slowest)),
               formatCount(std::ssize(stages), "stage"), formatDuration(mean)),
           .evidence = evidence,
           .upperBound = bubble}};
}

}  // namespace

Rule pipelineBubbleRule() {
  return {.code = "pipeline_bubble",
          .bound = Bound::Pipeline,
          .cites =
              "The mean wait of ranks in sends and receives, from 5 % on, unless they always send and receive at once. "
              "It saves at most the kernels on the path less a rank's mean",
          .findFixes = pipelineBubble,
          .advice = {"Give the stages equal work, and use more microbatches or an interleaved schedule, which may need "
                     "more memory. A "
                     "faster network does not shorten this wait."},
          .hasPlace = false};
}

}  // namespace warpline
