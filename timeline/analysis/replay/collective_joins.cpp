#include "timeline/analysis/replay/collective_joins.h"

#include <algorithm>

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
      tie(traces, communicator, position);
    }
  }
}

void CollectiveJoins::tie(const TraceSet& traces, const Communicator& communicator, std::int64_t position) {
  std::vector<std::pair<EventRef, Time>> ends;
  TimeRange together = kAllTime;
  for (const Communicator::Member& member : communicator.members) {
    const std::int64_t own = position + member.shift;
    if (own < 0 || own >= std::ssize(member.kernels)) continue;
    const TimeRange span = traces.clock(member.trace).toShared(member.kernels[own].span);
    ends.emplace_back(EventRef{member.trace, member.kernels[own].kernel}, span.end);
    together.start = std::max(together.start, span.start);
    if (member.kernels[own].isSend == 0) together.end = std::min(together.end, span.end);
  }
  if (ends.size() < 2 || together.end < together.start || together.start < draft_.graph().window.time.start) return;
  for (std::size_t i = 0; i < ends.size(); ++i)
    places_[ends[i].first].push_back(
        {.collective = collectives_.size(), .member = i, .waits = ends[i].second >= together.start});
  collectives_.push_back({together.start, ends.size()});
}

NodeId CollectiveJoins::arrive(EventRef kernel, NodeId start) {
  const auto places = places_.find(kernel);
  if (places == places_.end()) return NodeId::None;
  std::vector<NodeId> awaited;
  for (const Place& place : places->second) {
    Collective& collective = collectives_[place.collective];
    if (collective.joint == NodeId::None) collective.joint = draft_.expect(collective.lastStart, collective.members);
    draft_.arrive(collective.joint, place.member, start);
    if (place.waits) awaited.push_back(collective.joint);
  }
  return awaited.empty() ? start : draft_.join(awaited);
}

}  // namespace warpline
