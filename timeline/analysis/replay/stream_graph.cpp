#include "timeline/analysis/replay/stream_graph.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "timeline/analysis/thresholds.h"

namespace warpline {
namespace {

/// Clocks and records are not exact enough to order what lies closer than this.
constexpr Duration kOrderTolerance = kMicrosecond * 2;

}  // namespace

StreamGraph::StreamGraph(const TraceSet& traces, const ScopedEvents& scope, TimeRange window, GraphDraft& draft,
                         CollectiveJoins& collectives, const Job& job)
    : scope_(scope),
      trace_(scope.trace()),
      clock_(traces.clock(scope.id())),
      draft_(draft),
      collectives_(collectives),
      pause_(measurePause(window)),
      graphEdges_(trace_),
      earlyStarts_(EarlyStarts::of(trace_, job)) {
  for (std::size_t i = 0; i < trace_.rows().size(); ++i) {
    const Row& row = trace_.rows()[i];
    if (row.kind == RowKind::Stream && (row.events > 0 || row.streamKind != StreamKind::Unknown))
      byRow_[idAt<RowId>(i)] = &addStream(idAt<RowId>(i), row);
  }
  findUnlaunched(window, job);
}

StreamGraph::Stream& StreamGraph::addStream(RowId id, const Row& row) {
  Stream& stream = streams_.emplace_back(Stream{id, &row});
  stream.position = streams_.size();
  processes_[row.process].byNumber.emplace(row.number, &stream);
  return stream;
}

void StreamGraph::setTail(Stream& stream, NodeId tail) {
  stream.tail = tail;
  if (tail == NodeId::None) return;
  const Row& row = *stream.row;
  processes_[row.process].gpus[row.gpu].recent.try_emplace(stream.position, &stream);
  if (row.streamKind == StreamKind::Blocking || row.streamKind == StreamKind::Legacy)
    blocking_[{row.parent, row.streamKind}].recent.try_emplace(stream.position, &stream);
}

void StreamGraph::listTails(Tails& tails, Time now, std::vector<NodeId>& list) {
  // For so few streams, the edges cost less than the nodes that would join them.
  constexpr std::size_t kFewStreams = 16;
  if (tails.recent.size() > kFewStreams) {
    std::vector<NodeId> done{tails.joined};
    for (auto entry = tails.recent.begin(); entry != tails.recent.end();) {
      const bool isDone = draft_.timeOf(entry->second->tail) <= now;
      if (isDone) done.push_back(entry->second->tail);
      entry = isDone ? tails.recent.erase(entry) : std::next(entry);
    }
    tails.joined = draft_.join(done);
  }
  if (tails.joined != NodeId::None) list.push_back(tails.joined);
  for (const auto& entry : tails.recent) list.push_back(entry.second->tail);
}

void StreamGraph::listImplicitWaits(const Stream& stream, Time now, std::vector<NodeId>& list) {
  const StreamKind kind = stream.row->streamKind;
  if (kind == StreamKind::Legacy) listTails(blocking_[{stream.row->parent, StreamKind::Blocking}], now, list);
  if (kind == StreamKind::Blocking) listTails(blocking_[{stream.row->parent, StreamKind::Legacy}], now, list);
}

Duration StreamGraph::measurePause(TimeRange window) const {
  constexpr std::uint32_t kSampleOfLane = 500;
  std::vector<Duration> pauses;
  for (const Lane lane : trace_.storedLanes()) {
    if (trace_.row(lane.row()).kind != RowKind::Stream) continue;
    const IndexRange events = lane.startingIn(window);
    for (std::uint32_t i = events.first + 1; i < events.last; i += events.size() / kSampleOfLane + 1) {
      const EventId call = trace_.callOf(lane.eventAt(i));
      const Duration pause = lane.start(i) - lane.end(i - 1);
      if (call != EventId::None && call != trace_.callOf(lane.eventAt(i - 1)) && pause < kLaunchLatency &&
          trace_.event(call).end() + kLaunchLatency < lane.end(i - 1))
        pauses.push_back(pause);
    }
  }
  if (pauses.empty()) return kMicrosecond;
  std::ranges::nth_element(pauses, pauses.begin() + std::ssize(pauses) / 2);
  return pauses[pauses.size() / 2];
}

void StreamGraph::findUnlaunched(TimeRange window, const Job& job) {
  std::vector<std::pair<Event, Stream*>> earlier;
  for (Stream& stream : streams_) {
    for (const Lane lane : trace_.lanesOf(stream.id)) {
      const IndexRange events = lane.touching({window.start, window.end + Duration{1}});
      for (std::uint32_t i = events.first; i < events.last; ++i) {
        job.poll(i);
        const EventId call = trace_.clocksAgree() ? trace_.callOf(lane.eventAt(i)) : EventId::None;
        if (call != EventId::None && trace_.event(call).start >= window.start) continue;
        const Event work = trace_.event(lane.eventAt(i));
        // Migrations are part of the kernels and the host work that cause them.
        if (trace_.traitsOf(work.name).route == CopyRoute::Unified) continue;
        if (call == EventId::None) {
          stream.unlaunched.push_back(work);
        } else {
          earlier.emplace_back(work, &stream);
        }
      }
    }
    stream.unlaunched.sort([](const Event& a, const Event& b) { return a.start < b.start; });
    for (const Event& work : stream.unlaunched)
      processes_[stream.row->process].unlaunched.emplace_back(clock_.toShared(work.start), &stream);
  }
  for (auto& entry : processes_)
    std::ranges::stable_sort(entry.second.unlaunched, {}, &std::pair<Time, Stream*>::first);
  // What was launched before the window lies ahead of all that is launched in it.
  std::ranges::stable_sort(earlier, {}, [](const auto& entry) { return entry.first.start; });
  for (const auto& [work, stream] : earlier) {
    catchUp(*stream, clock_.toShared(work.start));
    launchedEarlier_.emplace(work.id, add(work, *stream, {DependencyGraph::kOrigin, EdgeKind::Unexplained}, false));
  }
}

const StreamGraph::Launched* StreamGraph::launchedEarlier(EventId work) const {
  const auto found = launchedEarlier_.find(work);
  return found == launchedEarlier_.end() ? nullptr : &found->second;
}

StreamGraph::Stream& StreamGraph::streamOf(EventId work) {
  if (indexOf(work) - lastLane_.first < lastLane_.size()) return *lastStream_;
  const Lane lane = trace_.laneOf(work);
  lastLane_ = {lane.offset(), lane.offset() + lane.size()};
  return *(lastStream_ = byRow_.at(lane.row()));
}

StreamGraph::Stream& StreamGraph::find(RowId waits, std::int64_t number) {
  const Row& near = trace_.row(waits);
  Stream* found = nullptr;
  const auto rankOf = [&](const Stream* stream) {
    return std::pair(stream->row->events > 0, stream->row->parent == near.parent);
  };
  for (auto [entry, end] = processes_[near.process].byNumber.equal_range(number); entry != end; ++entry) {
    if (found == nullptr || rankOf(entry->second) > rankOf(found)) found = entry->second;
  }
  if (found != nullptr) return *found;
  Row& row = extraRows_.emplace_back(near);
  row.number = number;
  return addStream(RowId::None, row);
}

std::vector<NodeId> StreamGraph::tailsBefore(const Stream& stream, Time now) {
  std::vector<NodeId> tails;
  if (stream.tail != NodeId::None) tails.push_back(stream.tail);
  listImplicitWaits(stream, now, tails);
  return tails;
}

std::vector<NodeId> StreamGraph::tailsOn(RowId process, GpuId gpu, Time now) {
  std::vector<NodeId> tails;
  for (auto& [id, streams] : processes_[process].gpus) {
    if (gpu == GpuId::None || id == gpu) listTails(streams, now, tails);
  }
  return tails;
}

NodeId StreamGraph::recordEvent(Stream& stream, Time now) {
  setTail(stream, draft_.join(tailsBefore(stream, now)));
  return stream.tail;
}

void StreamGraph::addPredecessors(const Stream& stream, Time start, bool isGraphNode, bool startsEarly) {
  const auto hasEnded = [&](NodeId tail) {
    return tail != NodeId::None && draft_.timeOf(tail) <= start + kOrderTolerance;
  };
  if (hasEnded(stream.tail) && !startsEarly) {
    causes_.push_back({stream.tail, EdgeKind::Queue, isGraphNode ? Duration() : pause_});
  } else if (stream.lastStart != NodeId::None && (startsEarly || !isGraphNode) &&
             draft_.timeOf(stream.lastStart) <= start) {
    // A kernel may let the next one start before it has ended.
    causes_.push_back({stream.tail, EdgeKind::Queue, start - draft_.timeOf(stream.tail)});
    causes_.push_back({stream.lastStart});
  }
  implicitWaits_.clear();
  // The first cause is the work's call.
  if (!isGraphNode) listImplicitWaits(stream, draft_.timeOf(causes_[0].from), implicitWaits_);
  for (const NodeId tail : implicitWaits_) {
    if (hasEnded(tail)) causes_.push_back({tail, EdgeKind::Queue, pause_});
  }

  // Work that starts well after all of that has waited for something that the trace does not record.
  constexpr Duration kLate = kMicrosecond * 4;
  Time ready = kAllTime.start;
  for (const DraftEdge& cause : causes_) ready = std::max(ready, draft_.timeOf(cause.from) + cause.typical);
  if (start - ready <= kLate) return;
  const NodeId other = lastEndIn(stream.row->process, {std::max(ready, start - kLongestHandOver), start + Duration{1}},
                                 isGraphNode ? nullptr : &stream);
  if (other != NodeId::None) causes_.push_back({other, EdgeKind::Queue, pause_, true});
}

StreamGraph::Launched StreamGraph::add(const Event& work, Stream& stream, DraftEdge call, bool isGraphNode,
                                       std::span<const NodeId> recorded) {
  const EventRef ref{scope_.id(), work.id};
  TimeRange span = clock_.toShared(work.span());
  if (call.kind == EdgeKind::Unexplained)
    span = span.clippedTo({draft_.timeOf(DependencyGraph::kOrigin), kAllTime.end});
  causes_.assign(1, call);
  for (const NodeId before : recorded) {
    // An edge may let a kernel start before the one that it depends on has ended.
    if (draft_.timeOf(before) <= span.start + kOrderTolerance) causes_.push_back({before, EdgeKind::Queue});
  }
  // A kernel that has started early does its own work only once the one before it has ended.
  const bool startsEarly = earlyStarts_.waitingOf(work.id).ns > 0 && stream.tail != NodeId::None &&
                           span.contains(draft_.timeOf(stream.tail));
  addPredecessors(stream, span.start, isGraphNode, startsEarly);
  // Work without a call keeps its time, unless it plainly followed other work.
  const auto isJustBefore = [&](const DraftEdge& cause) {
    return cause.kind == EdgeKind::Queue && span.start - draft_.timeOf(cause.from) < kLongestHandOver;
  };
  if (call.kind == EdgeKind::Unexplained && std::ranges::none_of(causes_, isJustBefore))
    causes_[0].typical = span.start - draft_.timeOf(call.from);
  const NodeId start = draft_.add({span.start, ref, stream.id, 0, NodeKind::WorkStart}, causes_);

  const bool isCollective = trace_.traitsOf(work.name).isCommunication();
  const NodeId joint = isCollective ? collectives_.arrive(ref, start) : NodeId::None;
  causes_.assign(1, {joint == NodeId::None ? start : joint, EdgeKind::Work});
  if (startsEarly) {
    causes_.push_back({stream.tail, EdgeKind::Work});
    const Duration own = span.end - std::max(draft_.timeOf(causes_[0].from), draft_.timeOf(stream.tail));
    for (DraftEdge& cause : causes_) cause.typical = own;
  }
  const NodeId end = draft_.add({span.end, ref, stream.id, 0, NodeKind::WorkEnd}, causes_);
  const auto after = [&](NodeId before) {
    return before == NodeId::None || draft_.timeOf(before) <= span.start + kOrderTolerance ||
                   (startsEarly && before == stream.tail)
               ? end
               : draft_.join(std::array{before, end});
  };
  const bool isLastInScope = stream.lastInScope == stream.tail;
  setTail(stream, after(stream.tail));
  stream.lastStart = start;
  stream.ends.push_back(end);
  auto& ends = processes_[stream.row->process].ends;
  ends.emplace_hint(ends.end(), span.end, std::pair(end, &stream));
  const GraphWindow& window = draft_.graph().window;
  if (scope_.admitsStream(stream.id) && scope_.admits(work.id) && work.start < scope_.time().end &&
      (window.endsWithRange || span.start < window.time.end || span.end == window.time.end))
    stream.lastInScope = isLastInScope ? stream.tail : after(stream.lastInScope);

  GraphGaps& gaps = draft_.graph().gaps;
  gaps.workTime = addSaturating(gaps.workTime, span.length());
  if (trace_.callOf(work.id) == EventId::None) gaps.unlinkedTime = addSaturating(gaps.unlinkedTime, span.length());
  if (trace_.kindOf(work.name) == EventKind::Graph) gaps.opaqueTime = addSaturating(gaps.opaqueTime, span.length());
  gaps.unpairedCollectives += isCollective && joint == NodeId::None ? 1 : 0;
  return {work, &stream, start, end};
}

StreamGraph::Launched StreamGraph::launch(const Event& work, DraftEdge call) {
  Stream& stream = streamOf(work.id);
  catchUp(stream, clock_.toShared(work.start));
  return add(work, stream, call, false);
}

StreamGraph::Launched StreamGraph::launchGraph(std::span<const Event> nodes, DraftEdge call) {
  const Launched first = launch(nodes.front(), call);
  std::vector<Stream*> used{first.stream};
  std::unordered_map<std::int64_t, NodeId> ends{{graphEdges_.nodeOf(first.work.id), first.end}};
  std::vector<NodeId> recorded;
  for (const Event& node : nodes.subspan(1)) {
    Stream& stream = streamOf(node.id);
    if (std::ranges::count(used, &stream) == 0) used.push_back(&stream);
    recorded.clear();
    for (const std::int64_t id : graphEdges_.dependenciesOf(node.id)) {
      if (const auto end = ends.find(id); end != ends.end()) recorded.push_back(end->second);
    }
    const NodeId end = add(node, stream, {first.start, EdgeKind::Queue}, true, recorded).end;
    if (graphEdges_.areRecorded()) ends[graphEdges_.nodeOf(node.id)] = end;
  }
  std::vector<NodeId> tails(used.size());
  std::ranges::transform(used, tails.begin(), &Stream::tail);
  setTail(*first.stream, draft_.join(tails));
  return first;
}

void StreamGraph::waitFor(Stream& stream, NodeId recorded, EventRef call) {
  if (recorded != NodeId::None && recorded != stream.tail)
    setTail(
        stream,
        draft_.join(std::array{stream.tail == NodeId::None ? DependencyGraph::kOrigin : stream.tail, recorded}, call));
}

void StreamGraph::catchUp(Stream& stream, Time time) {
  for (; !stream.unlaunched.empty() && clock_.toShared(stream.unlaunched.front().start) <= time;
       stream.unlaunched.pop_front())
    add(stream.unlaunched.front(), stream, {DependencyGraph::kOrigin, EdgeKind::Unexplained}, false);
}

void StreamGraph::catchUp(RowId process, Time time) {
  // In the order of time, so that each can be found to have waited for another.
  for (auto& waiting = processes_[process].unlaunched; !waiting.empty() && waiting.front().first <= time;
       waiting.pop_front())
    catchUp(*waiting.front().second, waiting.front().first);
}

NodeId StreamGraph::lastEndIn(RowId process, TimeRange time, const Stream* except) {
  const auto& ends = processes_[process].ends;
  for (auto entry = std::make_reverse_iterator(ends.lower_bound(time.end));
       entry != ends.rend() && entry->first >= time.start; ++entry) {
    if (entry->second.second != except) return entry->second.first;
  }
  return NodeId::None;
}

std::vector<NodeId> StreamGraph::finish() {
  for (const auto& entry : processes_) catchUp(entry.first, kAllTime.end);
  std::vector<NodeId> last;
  for (const Stream& stream : streams_) {
    if (stream.lastInScope != NodeId::None) last.push_back(stream.lastInScope);
  }
  return last;
}

}  // namespace warpline
