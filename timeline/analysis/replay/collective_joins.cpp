#include "timeline/analysis/replay/collective_joins.h"

#include <algorithm>

#include "timeline/analysis/ranks/collective_pairing.h"

namespace warpline {

CollectiveJoins::CollectiveJoins(const TraceSet& traces, const Scope& scope, GraphDraft& draft, const Job& job)
    : draft_(draft) {
  const TimeRange window = draft.graph().window.time;
  for (const Communicator& communicator : communicatorsOf(traces, job)) {
    const Communicator::Member& first = communicator.members[0];
    if (scope.side && traces.side(first.trace) != scope.side) continue;
    const auto firstSpan = [&](const RankCollective& one) { return traces.clock(first.trace).toShared(one.span); };
    const auto endsBefore = [&](const RankCollective& one) { return firstSpan(one).end < window.start; };
    auto position = std::ranges::partition_point(first.kernels, endsBefore) - first.kernels.begin();
    for (; position < std::ssize(first.kernels) && firstSpan(first.kernels[position]).start < window.end; ++position) {
      job.throwIfCanceled();
      std::vector<EventRef> kernels;
      TimeRange together = kAllTime;
      for (const Communicator::Member& member : communicator.members) {
        const std::int64_t own = position + member.shift;
        if (own < 0 || own >= std::ssize(member.kernels)) continue;
        kernels.push_back({member.trace, member.kernels[own].kernel});
        const TimeRange span = traces.clock(member.trace).toShared(member.kernels[own].span);
        together = {std::max(together.start, span.start), std::min(together.end, span.end)};
      }
      if (kernels.size() < 2 || together.end < together.start || together.start < window.start) continue;
      for (std::size_t i = 0; i < kernels.size(); ++i) places_[kernels[i]] = {collectives_.size(), i};
      collectives_.push_back({together.start, kernels.size()});
    }
  }
}

NodeId CollectiveJoins::arrive(EventRef kernel, NodeId start) {
  const auto place = places_.find(kernel);
  if (place == places_.end()) return NodeId::None;
  Collective& collective = collectives_[place->second.first];
  if (collective.joint == NodeId::None) collective.joint = draft_.expect(collective.lastStart, collective.members);
  draft_.arrive(collective.joint, place->second.second, start);
  return collective.joint;
}

}  // namespace warpline
