#include "timeline/analysis/replay/critical_path.h"

#include <algorithm>
#include <map>

#include "timeline/analysis/gaps/gap_explainer.h"
#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/parallel.h"
#include "timeline/query/range_families.h"

namespace warpline {
namespace {

PathKind pathKindOfCall(CallKind call) {
  switch (call) {
    case CallKind::Launch:
    case CallKind::GraphLaunch:
      return PathKind::Launch;
    case CallKind::Copy:
      return PathKind::Copy;
    case CallKind::Synchronization:
      return PathKind::Synchronization;
    case CallKind::Allocation:
      return PathKind::Allocation;
    default:
      return PathKind::Call;
  }
}

PathSegment segmentOf(const TraceSet& traces, const DependencyGraph& graph, NodeId to, const Edge& edge,
                      TimeRange span) {
  const Node& node = graph[edge.kind == EdgeKind::Launch ? edge.from : to];
  PathSegment segment{span, node.event, node.row, PathKind::Unknown, edge.isInferred, edge.isOwnWork};
  if (edge.kind == EdgeKind::Host)
    return {span, {node.event.trace}, node.row, PathKind::Host, edge.isInferred, edge.isOwnWork};
  if (node.event.event == EventId::None) return segment;
  const Trace& trace = traces[node.event.trace];
  const NameId name = trace.nameOf(node.event.event);
  if (edge.kind == EdgeKind::Work) {
    segment.kind = trace.traitsOf(name).isCommunication() ? PathKind::Communication : PathKind::Kernel;
    if (isTransfer(trace.kindOf(name))) segment.kind = PathKind::Copy;
  } else if (edge.kind == EdgeKind::Queue) {
    if (span.length() <= kLongestHandOver) segment.kind = PathKind::Queue;
  } else if (edge.kind != EdgeKind::Unexplained) {
    const bool isHeldUp =
        edge.kind == EdgeKind::Launch && edge.delay > trace.durationOf(node.event.event) + kLongestHandOver;
    if (!isHeldUp) segment.kind = pathKindOfCall(trace.traitsOf(name).call);
  }
  return segment;
}

/// Walks back from the end. Where a delay is negative, what came before is cut short by as much.
template <typename TimeOf, typename EdgeOf>
std::vector<PathSegment> walkBack(const TraceSet& traces, const DependencyGraph& graph, TimeOf timeOf,
                                  EdgeOf bindingEdge, const Job& job) {
  std::vector<PathSegment> segments;
  segments.reserve(graph.nodes.size() / 2);
  const Time origin = graph.span().start;
  Time until = timeOf(graph.end());
  for (NodeId node = graph.end(); until > origin;) {
    job.poll(segments.size());
    const Edge* edge = bindingEdge(node);
    const Time from = edge == nullptr ? origin : std::clamp(timeOf(edge->from), origin, until);
    if (from < until)
      segments.push_back(edge == nullptr ? PathSegment{{from, until}}
                                         : segmentOf(traces, graph, node, *edge, {from, until}));
    until = from;
    if (edge != nullptr) node = edge->from;
  }
  std::ranges::reverse(segments);
  return segments;
}

PathKind pathKindOfHost(IdleCause cause) {
  if (cause == IdleCause::Communication) return PathKind::Communication;
  return cause == IdleCause::Profiler ? PathKind::Profiler : PathKind::Host;
}

std::vector<PathSegment> splitHostWork(const TraceSet& traces, std::span<const PathSegment> whole, std::size_t room,
                                       const Job& job) {
  std::vector<std::optional<GapExplainer>> explainers(traces.size());
  std::vector<PathSegment> segments;
  segments.reserve(room);
  for (const PathSegment& segment : whole) {
    job.poll(segments.size());
    const TraceId id = segment.event.trace;
    const ClockMap& clock = traces.clock(id);
    // Of a long call, only the profiler's part is split off.
    const bool isLongCall = (segment.kind == PathKind::Launch || segment.kind == PathKind::Call) &&
                            segment.span.length() >= kLongestLaunchPause;
    if ((segment.kind != PathKind::Host && !isLongCall) || segment.row == RowId::None ||
        clock.toLocal(segment.span).empty()) {
      segments.push_back(segment);
      continue;
    }
    std::optional<GapExplainer>& explainer = explainers[indexOf(id)];
    if (!explainer) explainer.emplace(traces[id]);
    Time at = segment.span.start;
    for (const IdlePiece& piece : explainer->explain(segment.row, clock.toLocal(segment.span))) {
      const Time end = std::clamp(clock.toShared(piece.span.end), at, segment.span.end);
      PathSegment& part = segments.emplace_back(segment);
      part.span = {at, end};
      at = end;
      if (isLongCall && piece.cause != IdleCause::Profiler) continue;
      part.event = {id, piece.evidence};
      part.kind = pathKindOfHost(piece.cause);
    }
    segments.back().span.end = segment.span.end;
  }
  return segments;
}

CriticalPath measurePath(const TraceSet& traces, const GraphPtr& graph, const Job& job) {
  const auto timeOf = [&](NodeId node) { return (*graph)[node].time; };
  const auto bindingEdge = [&](NodeId node) -> const Edge* {
    const IndexRange edges = graph->edgesTo(node);
    for (const Edge& edge : std::span(graph->edges).subspan(edges.first, edges.size())) {
      if (timeOf(edge.from) + edge.delay == timeOf(node)) return &edge;
    }
    return nullptr;
  };
  const std::vector<PathSegment> whole = walkBack(traces, *graph, timeOf, bindingEdge, job);
  std::vector<std::vector<PathSegment>> parts(shardCountFor(whole.size()));
  forEachShard(parts.size(), [&](Shard shard) {
    const IndexRange own = shard.of(whole.size());
    // The first part takes in the others.
    parts[shard.index] = splitHostWork(traces, std::span(whole).subspan(own.first, own.size()),
                                       2 * (shard.index == 0 ? whole.size() : own.size()), job);
  });
  for (std::size_t i = 1; i < parts.size(); ++i) parts[0].insert(parts[0].end(), parts[i].begin(), parts[i].end());
  return {graph, std::move(parts[0])};
}

}  // namespace

std::span<const PathSegment> CriticalPath::during(TimeRange time) const {
  const auto first = std::ranges::partition_point(
      segments, [&](const PathSegment& segment) { return segment.span.end <= time.start; });
  return {first, std::partition_point(first, segments.end(),
                                      [&](const PathSegment& segment) { return segment.span.start < time.end; })};
}

PathPtr criticalPathOf(const ReportRequest& request, GraphSize size, const Job& job) {
  const GraphPtr graph = dependencyGraphOf(request, size, job);
  return request.traces->derived().get<CriticalPath>(
      "critical path", std::pair(request.scope, graph->window.time), job,
      [&] { return measurePath(*request.traces, graph, job); },
      [](const CriticalPath& path) {
        return bytesIn(path.segments) + bytesIn(path.graph->nodes) + bytesIn(path.graph->edges);
      });
}

std::vector<PathSegment> pathOfReplay(const TraceSet& traces, const DependencyGraph& graph, const Delays& delays,
                                      std::span<const Time> times, const Job& job) {
  const auto timeOf = [&](NodeId node) { return times[indexOf(node)]; };
  const auto bindingEdge = [&](NodeId node) -> const Edge* {
    const IndexRange edges = graph.edgesTo(node);
    for (std::uint32_t i = edges.first; i < edges.last; ++i) {
      if (delays.ofEdge[i] != Delays::kRemoved && timeOf(graph.edges[i].from) + delays.ofEdge[i] == timeOf(node))
        return &graph.edges[i];
    }
    return nullptr;
  };
  return walkBack(traces, graph, timeOf, bindingEdge, job);
}

std::string_view nameOf(const TraceSet& traces, const PathSegment& segment) {
  if (segment.kind == PathKind::Queue) return "(between queued work)";
  if (segment.kind == PathKind::Unknown) return "(not in the trace)";
  if (segment.event.event == EventId::None) return "(no range or operator)";
  const Trace& trace = traces[segment.event.trace];
  const NameId name = trace.nameOf(segment.event.event);
  return isGpuWork(trace.kindOf(name)) ? traces.shortName(traces.shared(segment.event.trace, name))
                                       : RangeFamilies::of(trace).title(name);
}

std::optional<std::map<SharedName, Duration>> kernelTimesOnPath(const ReportRequest& request, const Job& job) {
  const PathPtr path = criticalPathOf(request, GraphSize::Quick, job);
  if (!whyUnreliable(*path->graph).empty()) return std::nullopt;
  std::map<SharedName, Duration> times;
  for (const PathSegment& segment : path->segments) {
    if ((segment.kind == PathKind::Kernel || segment.kind == PathKind::Communication) &&
        segment.event.event != EventId::None)
      times[request.traces->nameOf(segment.event)] += segment.span.length();
  }
  for (auto& entry : times) entry.second = path->graph->window.scaledUp(entry.second);
  return times;
}

Matches eventsOnPath(const TraceSet& traces, const CriticalPath& path) {
  std::vector<EventBits> events;
  for (const TraceId id : traces.ids()) events.emplace_back(traces[id].eventCount());
  for (const PathSegment& segment : path.segments) {
    const bool isOwnTime =
        segment.kind != PathKind::Host && segment.kind != PathKind::Queue && segment.kind != PathKind::Unknown;
    // Of a call that waits, only the return is on the path.
    if (isOwnTime && segment.event.event != EventId::None &&
        segment.span.length() * 4 >= traces.spanOf(segment.event).length())
      events[indexOf(segment.event.trace)].insert(indexOf(segment.event.event));
  }
  return {traces, std::move(events)};
}

std::optional<PathPosition> positionOf(const ReportRequest& request, EventRef event, const Job& job) {
  const TraceSet& traces = *request.traces;
  const TimeRange span = traces.spanOf(event);
  ReportRequest judged = narrowed(request, job);
  const TimeRange window = windowOf(judged, GraphSize::Quick, job).time;
  if (const ReportRequest all = widened(request);
      span.clippedTo(window).empty() && all.scope.time.contains(span.start)) {
    judged = all;
    judged.scope.time =
        TimeRange{span.start - window.length() / 2, span.end + window.length() / 2}.clippedTo(all.scope.time);
  }
  const Trace& trace = traces[event.trace];
  const PathPtr path = criticalPathOf(judged, GraphSize::Quick, job);
  const DependencyGraph& graph = *path->graph;
  if (!whyUnreliable(graph).empty()) return std::nullopt;
  const auto slack = traces.derived().get<std::vector<Duration>>(
      "slack", std::pair(judged.scope, graph.window.time), job, [&] { return slackOf(graph, job); }, bytesIn<Duration>);
  const RowId thread = trace.row(trace.rowOf(event.event)).parent;
  const bool isWork = isGpuWork(trace.kindOf(event.event));
  const bool isOfThread = trace.row(thread).kind == RowKind::Thread;

  // A stretch of a thread holds up the next node of that thread after its start, and those up to its end.
  std::optional<PathPosition> position;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    const bool isOwn =
        isWork ? node.event == event && node.kind == NodeKind::WorkEnd
               : isOfThread && node.event.trace == event.trace && node.row == thread && node.time > span.start;
    if (!isOwn) continue;
    position = {{}, position ? std::min(position->slack, (*slack)[i]) : (*slack)[i]};
    if (node.time >= span.end) break;
  }
  if (!position || (!isWork && span.clippedTo(graph.span()).empty())) return std::nullopt;
  for (const PathSegment& segment : path->during({span.start, isWork ? span.end : kAllTime.end})) {
    if (segment.event.trace != event.trace || segment.kind == PathKind::Queue || segment.kind == PathKind::Unknown)
      continue;
    if (!isWork && segment.row == thread) position->onPath += segment.span.clippedTo(span).length();
    const EventId call =
        isWork || trace.kindOf(event.event) == EventKind::Call ? EventId::None : trace.callOf(segment.event.event);
    const bool isLaunchedIn = call != EventId::None && span.contains(traces.spanOf({event.trace, call}).start) &&
                              trace.row(trace.rowOf(call)).parent == thread;
    if (isLaunchedIn || (isWork && segment.event == event)) position->onPath += segment.span.length();
  }
  return position;
}

}  // namespace warpline
