#include "timeline/query/range_ownership.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "timeline/base/text.h"
#include "timeline/model/lane_merge.h"
#include "timeline/query/operator_names.h"

namespace warpline {
namespace {

std::optional<EventId> eventHolding(const Lane& lane, Time time) {
  const std::uint32_t after = lane.firstFrom(time + Duration{1});
  if (after == 0 || lane.end(after - 1) <= time) return std::nullopt;
  return lane.eventAt(after - 1);
}

/// The main thread runs some of autograd's operators too, but inside its step.
bool runsAutogradOutsideRanges(const Trace& trace, RowId operators, const std::vector<Lane>& ranges) {
  const Lane outermost = trace.lanesOf(operators)[0];
  const EventSlice slice = outermost.all();
  for (std::uint32_t i = 0; i < slice.size(); ++i) {
    if (!trace.traitsOf(slice[i].name()).isAutograd) continue;
    const auto holds = [&](const Lane& lane) { return eventHolding(lane, slice[i].start()).has_value(); };
    if (std::ranges::none_of(ranges, holds)) return true;
  }
  return false;
}

bool isAutogradWorker(const Trace& trace, RowId thread, const std::vector<Lane>& ranges) {
  if (contains(trace.fullName(trace.row(thread).label), "pt_autograd_")) return true;
  return std::ranges::any_of(trace.children(thread), [&](RowId id) {
    return trace.row(id).kind == RowKind::Operators && runsAutogradOutsideRanges(trace, id, ranges);
  });
}

bool opensUserRanges(const Trace& trace, RowId thread) {
  return std::ranges::any_of(trace.children(thread), [&](RowId id) {
    return trace.row(id).kind == RowKind::Ranges && trace.row(id).label == NameId::None;
  });
}

std::vector<TimeRange> unionOf(const std::vector<Lane>& lanes) {
  std::vector<LanePart> parts;
  parts.reserve(lanes.size());
  for (const Lane& lane : lanes) parts.push_back({lane, {0, lane.size()}});
  std::vector<TimeRange> covered;
  mergeByStart(parts, [&](std::uint32_t /*part*/, const Event& event) { extendUnion(covered, event.span()); });
  return covered;
}

std::span<const TimeRange> endingAfter(const std::vector<TimeRange>& sorted, Time time) {
  return {std::ranges::upper_bound(sorted, time, {}, &TimeRange::end), sorted.end()};
}

}  // namespace

const RangeOwnership& RangeOwnership::of(const Trace& trace) {
  return trace.derived().single<RangeOwnership>("range ownership", Job(), [&trace] { return RangeOwnership(trace); });
}

RangeOwnership::RangeOwnership(const Trace& trace) : trace_(&trace) {
  for (const RowId process : trace.children(kRootRow)) {
    for (const RowId id : trace.children(process)) {
      if (trace.row(id).kind != RowKind::Thread) continue;
      Thread& thread = threads_[id];
      TimeRange launching{kAllTime.end, kAllTime.start};
      for (const RowId track : trace.children(id)) {
        for (const Lane lane : trace.lanesOf(track)) {
          if (trace.row(track).kind == RowKind::Ranges) thread.ranges.push_back(lane);
          if (trace.row(track).kind != RowKind::Calls) continue;
          thread.calls = trace.row(track).lanes;
          launching = launching.joinedWith({lane.start(0), lane.start(lane.size() - 1) + Duration{1}});
        }
      }
      thread.runsAutograd = isAutogradWorker(trace, id, thread.ranges);
      thread.isHelper = thread.runsAutograd || !opensUserRanges(trace, id);
      if (thread.isHelper && trace.row(id).work > 0) helpers_[process].push_back({id, launching});
    }
    if (helpers_.contains(process)) findLeads(process);
    if (leads_.contains(process)) listHelperCalls(process);
  }
}

void RangeOwnership::listHelperCalls(RowId process) {
  // So few are sooner asked one by one.
  constexpr std::size_t kFewHelpers = 16;
  if (helpers_.at(process).size() <= kFewHelpers) return;
  std::vector<LanePart> parts;
  std::vector<RowId> owners;
  for (const Helper& helper : helpers_.at(process)) {
    for (const Lane lane : LaneList{trace_->storedLanes().columns, threads_.at(helper.thread).calls}) {
      parts.push_back({lane, {0, lane.size()}});
      owners.push_back(helper.thread);
    }
  }
  std::vector<HelperCall>& calls = helperCalls_[process];
  mergeByStart(parts, [&](std::uint32_t part, const Event& call) { calls.push_back({call.start, owners[part]}); });
}

void RangeOwnership::findLeads(RowId process) {
  struct Edge {
    Time time;
    int change;
    RowId thread;
  };
  std::vector<Edge> edges;
  for (const RowId id : trace_->children(process)) {
    if (trace_->row(id).kind != RowKind::Thread || isHelper(id)) continue;
    for (const TimeRange open : unionOf(threads_[id].ranges)) {
      edges.push_back({open.start, 1, id});
      edges.push_back({open.end, -1, id});
    }
  }
  std::ranges::stable_sort(edges, {}, &Edge::time);
  int openThreads = 0;
  std::uint32_t onlyThread = 0;  // The ids of all open threads, combined by xor.
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
    openThreads += edges[i].change;
    onlyThread ^= indexOf(edges[i].thread);
    const TimeRange stretch{edges[i].time, edges[i + 1].time};
    if (openThreads != 1 || stretch.empty()) continue;
    threads_[idAt<RowId>(onlyThread)].leads.push_back(stretch);
    leads_[process].emplace_back(stretch, idAt<RowId>(onlyThread));
  }
}

RowId RangeOwnership::leadOf(RowId thread, TimeRange during) const {
  const auto leads = leads_.find(trace_->row(thread).process);
  if (leads == leads_.end() || !threads_.contains(thread) || !isHelper(thread)) return RowId::None;
  const auto lead =
      std::ranges::upper_bound(leads->second, during.start, {}, [](const auto& entry) { return entry.first.end; });
  return lead != leads->second.end() && lead->first.start < during.end ? lead->second : RowId::None;
}

void RangeOwnership::visitHelpers(RowId process, TimeRange stretch, bool isForCalls,
                                  const std::function<void(RowId, TimeRange)>& visit) const {
  const std::vector<Helper>& helpers = helpers_.at(process);
  if (const auto all = helperCalls_.find(process); isForCalls && all != helperCalls_.end()) {
    const auto from = [&](Time time) { return std::ranges::lower_bound(all->second, time, {}, &HelperCall::start); };
    if (const std::span<const HelperCall> calls(from(stretch.start), from(stretch.end));
        calls.size() < helpers.size()) {
      std::set<RowId> callers;
      for (const HelperCall& call : calls) callers.insert(call.thread);
      for (const RowId caller : callers) visit(caller, stretch);
      return;
    }
  }
  for (const Helper& helper : helpers) {
    if (!stretch.clippedTo(helper.launching).empty()) visit(helper.thread, stretch);
  }
}

void RangeOwnership::forEachStretch(const Event& range, RowId row,
                                    const std::function<void(RowId, TimeRange)>& visit) const {
  visitStretches(range, row, false, visit);
}

void RangeOwnership::visitStretches(const Event& range, RowId row, bool isForCalls,
                                    const std::function<void(RowId, TimeRange)>& visit) const {
  const RowId id = trace_->row(row).parent;
  const auto thread = threads_.find(id);
  if (thread == threads_.end()) return;
  visit(id, range.span());
  if (trace_->row(row).kind != RowKind::Ranges) return;
  for (const TimeRange lead : endingAfter(thread->second.leads, range.start)) {
    if (lead.start >= range.end()) break;
    visitHelpers(trace_->row(id).process, lead.clippedTo(range.span()), isForCalls, visit);
  }
}

void RangeOwnership::forEachCalls(const Event& range, RowId row, Seeker& seeker,
                                  const std::function<void(IndexRange)>& visit) const {
  visitStretches(range, row, true, [&](RowId thread, TimeRange stretch) {
    const IndexRange lanes = threads_.at(thread).calls;
    for (std::uint32_t lane = lanes.first; lane < lanes.last; ++lane) {
      if (const IndexRange calls = seeker.startingIn(lane, stretch); !calls.empty()) visit(calls);
    }
  });
}

NameId RangeOwnership::launchingRangeOf(EventId work) const {
  const EventId call = trace_->callOf(work);
  if (call == EventId::None) return NameId::None;
  const RowId thread = trace_->row(trace_->rowOf(call)).parent;
  const Time launch = trace_->event(call).start;
  NameId innermost = NameId::None;
  std::tuple<bool, Time, std::int64_t> bestRank{false, kAllTime.start, 0};
  for (const RowId owner : {leadOf(thread, {launch, launch + Duration{1}}), thread}) {
    if (!threads_.contains(owner)) continue;
    for (const Lane& lane : threads_.at(owner).ranges) {
      const std::optional<EventId> found = eventHolding(lane, launch);
      if (!found) continue;
      const Event range = trace_->event(*found);
      const std::tuple rank(trace_->kindOf(range.name) == EventKind::Range, range.start, -range.duration.ns);
      if (rank < bestRank || !operatorNameOf(*trace_, range.name).empty()) continue;
      innermost = range.name;
      bestRank = rank;
    }
  }
  return innermost;
}

std::vector<EventId> RangeOwnership::chainOf(EventId event) const {
  const RowId id = trace_->row(trace_->rowOf(event)).parent;
  if (!threads_.contains(id)) return {};
  const Event inner = trace_->event(event);
  const bool isCall = trace_->kindOf(event) == EventKind::Call;
  std::vector<EventId> chain;
  const auto addFrom = [&](const Lane& lane) {
    const std::optional<EventId> found = eventHolding(lane, inner.start);
    if (!found || *found == event) return;
    // A call belongs where it starts; anything else must lie wholly inside.
    const Event outer = trace_->event(*found);
    const bool isDeeperTwin = outer.span() == inner.span() && *found > event;
    if (isCall || (outer.end() >= inner.end() && !isDeeperTwin)) chain.push_back(*found);
  };
  for (const RowId track : trace_->children(id)) {
    const RowKind kind = trace_->row(track).kind;
    if (kind != RowKind::Ranges && kind != RowKind::Python && kind != RowKind::Operators) continue;
    for (const Lane lane : trace_->lanesOf(track)) addFrom(lane);
  }
  if (const RowId lead = leadOf(id, {inner.start, inner.start + Duration{1}}); lead != RowId::None)
    std::ranges::for_each(threads_.at(lead).ranges, addFrom);
  std::ranges::stable_sort(chain, {}, [this](EventId link) {
    const Event outer = trace_->event(link);
    return std::pair(outer.start, -outer.duration.ns);
  });
  return chain;
}

}  // namespace warpline
