#include "timeline/analysis/replay/dependency_graph.h"

#include <algorithm>
#include <utility>

#include "timeline/analysis/replay/graph_checks.h"
#include "timeline/analysis/replay/host_time.h"
#include "timeline/analysis/replay/host_waits.h"
#include "timeline/analysis/replay/indirect_waits.h"
#include "timeline/analysis/replay/overtaken_calls.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/model/lost_launches.h"
#include "timeline/query/range_ownership.h"
#include "timeline/query/seeker.h"

namespace warpline {
namespace {

/// Adds one trace to a graph, call by call.
class TraceGraph {
 public:
  TraceGraph(const TraceSet& traces, const ScopedEvents& scope, GraphDraft& draft, CollectiveJoins& collectives,
             const Job& job)
      : scope_(scope),
        trace_(scope.trace()),
        clock_(traces.clock(scope.id())),
        window_(clock_.toLocal(draft.graph().window.time)),
        draft_(draft),
        job_(job),
        streams_(traces, scope, window_, draft, collectives, job),
        waits_(scope, window_, draft, streams_),
        indirectWaits_(trace_, clock_, draft, streams_),
        seeker_(trace_),
        blocking_(trace_.nameCount()) {
    for (std::size_t i = 0; i < blocking_.size(); ++i) {
      if (trace_.kindOf(idAt<NameId>(i)) == EventKind::Call)
        blocking_[i] = blockingOf(trace_.fullName(idAt<NameId>(i)));
    }
  }

  /// Returns the nodes that the end of the scope waits for.
  std::vector<NodeId> build() {
    draft_.graph().gaps.clocksDisagree |= !trace_.clocksAgree();
    draft_.graph().gaps.lostLaunches += countLostLaunches(trace_, window_);
    if (trace_.clocksAgree()) addCalls();
    std::vector<NodeId> last = streams_.finish();
    if (trace_.clocksAgree()) addRangeEnds(last);
    std::map<RowId, std::int64_t> separate;
    for (const Thread& thread : threads_)
      separate[thread.process] += thread.stream != nullptr && !thread.wasHandedTo ? 1 : 0;
    for (const auto& entry : separate) draft_.graph().gaps.separateThreads += entry.second > 1 ? entry.second : 0;
    return last;
  }

 private:
  struct Thread {
    RowId id;
    RowId process;
    /// Numbers of stored lanes. Those after the first hold calls within calls.
    IndexRange lanes;
    bool runsAutograd = false;
    std::vector<CallNodes>* calls = nullptr;
    /// Calls before this one have been added.
    EventId next{};
    NodeId last = DependencyGraph::kOrigin;
    StreamGraph::Stream* stream = nullptr;
    bool wasHandedTo = false;
    /// It has made no call before the window.
    bool isNew = false;
    /// It has waited for the GPU outside CUDA, since its last call.
    bool hasJustWaited = false;
  };

  /// The threads that have launched work last in a process.
  struct Turns {
    Thread* current = nullptr;
    std::int64_t launches = 0;
    std::vector<Thread*> launchers;
  };

  /// Adds the calls by their start, except that their work must come in the order of its stream.
  void addCalls() {
    const std::vector<LanePart> parts = findThreads();
    if (parts.size() > 1) overtaken_ = overtakenCalls(trace_, window_, job_);
    std::multimap<Time, std::pair<Thread*, Event>> heldBack;
    const auto release = [&](Time until) {
      for (; !heldBack.empty() && heldBack.begin()->first <= until; heldBack.erase(heldBack.begin()))
        addCall(*heldBack.begin()->second.first, heldBack.begin()->second.second);
    };
    mergeByStart(parts, [&](std::uint32_t part, const Event& call) {
      job_.poll(indexOf(call.id));
      release(call.start);
      if (const auto found = overtaken_.find(call.id); found != overtaken_.end()) {
        heldBack.emplace(found->second, std::pair(&threads_[part], call));
      } else if (call.id >= threads_[part].next) {
        addCall(threads_[part], call);
      }
    });
    release(kAllTime.end);
  }

  std::vector<LanePart> findThreads() {
    std::vector<LanePart> parts;
    for (const Row& row : trace_.rows()) {
      if (row.kind != RowKind::Calls || row.lanes.empty() || trace_.row(row.parent).kind != RowKind::Thread) continue;
      const Lane lane = trace_.storedLanes()[row.lanes.first];
      IndexRange calls = lane.startingIn({window_.start, window_.end + Duration{1}});
      // A thread may be in the middle of a call when the window begins, which must not pass for its own work.
      if (calls.first > 0 && lane.end(calls.first - 1) > window_.start) --calls.first;
      if (calls.empty()) continue;
      parts.push_back({lane, calls});
      threads_.push_back({row.parent, row.process, row.lanes, RangeOwnership::of(trace_).runsAutograd(row.parent),
                          &draft_.graph().threads[{scope_.id(), row.parent}]});
      threads_.back().isNew = calls.first == 0;
      threads_.back().calls->reserve(calls.size());
    }
    return parts;
  }

  /// Nothing records that one thread sleeps while another works for it. That holds for autograd's workers, and is
  /// taken to hold where threads take turns in filling one stream, before a new thread's first call, for a thread
  /// that launches nothing itself, and for one that only copies and comes out of a pause soon after the other's call.
  NodeId addHostNode(Thread& thread, Node node, const StreamGraph::Stream* stream) {
    constexpr std::int64_t kFewestInTurn = 3;
    constexpr Duration kLongestErrand = kMillisecond * 5;
    causes_.assign(1, {thread.last, EdgeKind::Host});
    const Turns& turns = turns_[thread.process];
    constexpr std::size_t kMostLaunchers = 64;
    for (const Thread* other : std::span(turns.launchers).last(std::min(turns.launchers.size(), kMostLaunchers))) {
      const bool takesTurns = other == turns.current && other->stream == (stream != nullptr ? stream : thread.stream) &&
                              turns.launches >= kFewestInTurn;
      const bool isAutograd = other->runsAutograd != thread.runsAutograd && trace_.row(thread.id).kernels > 0 &&
                              trace_.row(other->id).kernels > 0;
      const Time end = draft_.timeOf(other->last);
      const bool isStarting =
          (thread.isNew && thread.last == DependencyGraph::kOrigin) || trace_.row(thread.id).work == 0;
      const bool copiesForOther =
          trace_.row(thread.id).kernels == 0 && trace_.row(other->id).kernels > 0 && node.time - end < kLongestErrand;
      if (other == &thread || !(isAutograd || takesTurns || isStarting || copiesForOther) ||
          end <= draft_.timeOf(thread.last) || end > node.time)
        continue;
      causes_.push_back({other->last, EdgeKind::Host, {}, true});
      thread.wasHandedTo = thread.wasHandedTo || isAutograd || takesTurns;
    }
    const TimeRange pause{draft_.timeOf(thread.last), node.time};
    if (const std::optional<IndirectWaits::Found> wait = indirectWaits_.find(thread.id, pause)) {
      causes_[0].typical = pause.length() - wait->waiting;
      causes_.push_back({wait->awaited, EdgeKind::Host, node.time - draft_.timeOf(wait->awaited), true});
      ++draft_.graph().gaps.indirectWaits;
      thread.hasJustWaited = true;
    }
    return draft_.add(node, causes_);
  }

  /// A loop that asks whether work is done counts as one call.
  void takeInQueries(Thread& thread, HostWaits::Call& call) {
    constexpr std::uint32_t kFewestQueries = 8;
    constexpr Duration kLongestPause = kMicrosecond * 20;
    const Lane lane = trace_.storedLanes()[thread.lanes.first];
    const std::uint32_t first = indexOf(call.event.id) - lane.offset();
    std::uint32_t last = first;
    while (last + 1 < lane.size() && lane.name(last + 1) == call.event.name &&
           lane.start(last + 1) - lane.end(last) < kLongestPause && lane.start(last + 1) < window_.end)
      ++last;
    // The recorder writes a run of queries as one long call.
    call.polls = last - first + 1 >= kFewestQueries || call.event.duration > kPlainCall * 4;
    if (!call.polls) return;
    call.event.duration = lane.end(last) - call.event.start;
    thread.next = idAt<EventId>(lane.offset() + last + 1);
  }

  void findWork(const Thread& thread, HostWaits::Call& call) {
    work_.clear();
    const auto take = [&](IndexRange calls) {
      for (const EventId id : seeker_.launchedBy(calls)) {
        const Event event = trace_.event(id);
        if (trace_.kindOf(event.name) == EventKind::Wait) {
          call.wait = id;
        } else {
          work_.push_back(event);
        }
      }
    };
    take({indexOf(call.event.id), indexOf(call.event.id) + 1});
    for (std::uint32_t lane = thread.lanes.first + 1; lane < thread.lanes.last; ++lane) {
      if (const IndexRange inner = seeker_.startingIn(lane, call.event.span()); !inner.empty()) take(inner);
    }
    if (work_.size() > 1) std::ranges::stable_sort(work_, {}, &Event::start);
  }

  void launch(Thread& thread, HostWaits::Call& call, NodeId start) {
    // Work is there to run when its call returns, unless the call goes on to wait.
    const bool mayWait = call.event.duration > kPlainCall * 4;
    const bool isGraph = trace_.traitsOf(call.event.name).call == CallKind::GraphLaunch;
    const DraftEdge cause{start, EdgeKind::Launch, mayWait && !isGraph ? kPlainCall : call.event.duration};
    if (isGraph) {
      call.launched.push_back(streams_.launchGraph(work_, cause));
    } else {
      for (const Event& work : work_) call.launched.push_back(streams_.launch(work, cause));
    }
    indirectWaits_.noteLaunch(thread.id, call.span.start, draft_.timeOf(call.launched.back().end));
    Turns& turns = turns_[thread.process];
    if (thread.stream == nullptr) turns.launchers.push_back(&thread);
    thread.stream = call.launched.back().stream;
    turns.launches = turns.current == &thread ? turns.launches + 1 : 1;
    turns.current = &thread;
  }

  void addCall(Thread& thread, const Event& event) {
    HostWaits::Call& call = call_;
    call.launched.clear();
    call = {.event = event,
            .process = thread.process,
            .blocking = blocking_[indexOf(event.name)],
            .launched = std::move(call.launched),
            .usualStream = thread.stream};
    call.wasOvertaken = overtaken_.contains(event.id);
    if (call.blocking == Blocking::Query) takeInQueries(thread, call);
    call.span = clock_.toShared(call.event.span().clippedTo({window_.start, kAllTime.end}));
    findWork(thread, call);
    if (event.start < window_.start) {
      // The streams already hold what was launched before the window, but its call may still wait for it.
      for (const Event& work : work_) {
        if (const StreamGraph::Launched* launched = streams_.launchedEarlier(work.id))
          call.launched.push_back(*launched);
      }
      work_.clear();
    }
    const EventRef ref{scope_.id(), event.id};
    const NodeId start = addHostNode(thread, {call.span.start, ref, thread.id, 0, NodeKind::CallStart},
                                     work_.empty() ? nullptr : &streams_.streamOf(work_[0].id));
    if (!work_.empty()) launch(thread, call, start);

    // What a call does after its wait takes as long whether it has waited or not.
    const std::span<const DraftEdge> awaited = waits_.add(call);
    Time released = call.span.start;
    for (const DraftEdge& cause : awaited) released = std::max(released, draft_.timeOf(cause.from));
    const Duration rest = call.span.end - released;
    const Duration own =
        !awaited.empty() && !work_.empty() ? std::min(kPlainCall, call.span.length()) : std::max(rest, Duration());
    causes_.assign(1, {start, EdgeKind::Call, own});
    for (const DraftEdge& cause : awaited) causes_.push_back({cause.from, cause.kind, rest, cause.isInferred});
    thread.last = draft_.add({call.span.end, ref, thread.id, 0, NodeKind::CallEnd}, causes_);
    thread.calls->push_back({start, thread.last, !work_.empty(), !awaited.empty(), thread.hasJustWaited});
    thread.hasJustWaited = false;
    if (released > call.span.start) indirectWaits_.noteWait(thread.id, start, thread.last);
  }

  /// For each thread, the last of the ranges whose end the scope waits for.
  [[nodiscard]] std::map<RowId, Event> lastRanges() const {
    const GraphWindow& window = draft_.graph().window;
    std::map<RowId, Event> ranges;
    if (window.lastStep && window.lastStep->trace == scope_.id())
      ranges[trace_.row(trace_.rowOf(window.lastStep->event)).parent] = trace_.event(window.lastStep->event);
    if (!window.endsWithRange) return ranges;
    for (const RowKind kind : {RowKind::Ranges, RowKind::Operators, RowKind::Python}) {
      scope_.forEach(kind, job_, [&](RowId row, const Event& range) {
        Event& latest = ranges.try_emplace(trace_.row(row).parent, range).first->second;
        if (range.end() > latest.end()) latest = range;
      });
    }
    return ranges;
  }

  void addRangeEnds(std::vector<NodeId>& last) {
    for (const auto& [id, range] : lastRanges()) {
      const auto found = std::ranges::find(threads_, id, &Thread::id);
      Thread thread = found != threads_.end() ? *found : Thread{id, trace_.row(id).process};
      const Time end = clock_.toShared(std::min(range.end(), scope_.time().end));
      if (thread.calls != nullptr) {
        const auto later = std::ranges::partition_point(
            *thread.calls, [&](const CallNodes& call) { return draft_.timeOf(call.end) <= end; });
        thread.last = later == thread.calls->begin() ? DependencyGraph::kOrigin : (later - 1)->end;
      }
      last.push_back(addHostNode(thread, {end, {scope_.id(), range.id}, id, 0, NodeKind::End}, nullptr));
    }
  }

  const ScopedEvents& scope_;
  const Trace& trace_;
  const ClockMap& clock_;
  TimeRange window_;
  GraphDraft& draft_;
  const Job& job_;
  StreamGraph streams_;
  HostWaits waits_;
  IndirectWaits indirectWaits_;
  Seeker seeker_;
  std::vector<Blocking> blocking_;
  std::vector<Thread> threads_;
  std::map<RowId, Turns> turns_;
  std::unordered_map<EventId, Time> overtaken_;
  /// These only keep their memory from one call to the next.
  HostWaits::Call call_;
  std::vector<Event> work_;
  std::vector<DraftEdge> causes_;
};

DependencyGraph buildGraph(const TraceSet& traces, const Scope& scope, const GraphWindow& window, const Job& job) {
  GraphDraft draft(window);
  // Every event has two nodes, and most nodes have one edge.
  draft.graph().nodes.reserve(window.events * 2 + window.events / 8);
  draft.graph().edges.reserve(window.events * 3);
  CollectiveJoins collectives(traces, scope, draft, job);
  std::vector<NodeId> last;
  for (const ScopedEvents& events : resolveScope(traces, scope, job)) {
    if (!events.time().empty() && !window.time.empty())
      std::ranges::copy(TraceGraph(traces, events, draft, collectives, job).build(), std::back_inserter(last));
  }
  DependencyGraph graph = draft.finish(std::move(last), job);
  findProfilerStalls(traces, graph, job);
  markOwnWork(traces, graph);
  if (!scope.isOfRanges()) measurePathAgainstGpus(traces, graph);
  return graph;
}

}  // namespace

std::vector<TimeRange> DependencyGraph::stallsOf(const Edge& edge) const {
  std::vector<TimeRange> stalls;
  const auto [first, last] = profilerStalls.equal_range(static_cast<std::uint32_t>(&edge - edges.data()));
  for (auto stall = first; stall != last; ++stall) stalls.push_back(stall->second);
  return stalls;
}

GraphPtr dependencyGraphOf(const ReportRequest& request, GraphSize size, const Job& job) {
  const TraceSet& traces = *request.traces;
  const GraphWindow window = windowOf(request, size, job);
  return traces.derived().get<DependencyGraph>(
      "dependency graph", std::pair(request.scope, window.time), job,
      [&] { return buildGraph(traces, request.scope, window, job); },
      [](const DependencyGraph& graph) { return bytesIn(graph.nodes) + bytesIn(graph.edges) + bytesIn(graph.order); });
}

}  // namespace warpline
