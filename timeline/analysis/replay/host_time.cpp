#include "timeline/analysis/replay/host_time.h"

#include <algorithm>
#include <optional>

#include "timeline/analysis/gaps/gap_explainer.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/time_spans.h"

namespace warpline {

void findProfilerStalls(const TraceSet& traces, DependencyGraph& graph, const Job& job) {
  std::vector<std::optional<GapExplainer>> explainers(traces.size());
  for (const TraceId id : traces.ids()) {
    if (std::ranges::count(traces[id].rows(), RowKind::Overhead, &Row::kind) > 0)
      explainers[indexOf(id)].emplace(traces[id]);
  }
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    job.poll(i);
    const IndexRange edges = graph.edgesTo(idAt<NodeId>(i));
    if (edges.empty()) continue;
    const Edge& edge = graph.edges[edges.first];
    const bool isOnHost = edge.kind == EdgeKind::Host || edge.kind == EdgeKind::Call || edge.kind == EdgeKind::Launch;
    const Node& onThread = edge.kind == EdgeKind::Launch ? graph[edge.from] : graph.nodes[i];
    if (!isOnHost || edge.delay < kLongestLaunchPause || onThread.row == RowId::None) continue;
    std::optional<GapExplainer>& explainer = explainers[indexOf(onThread.event.trace)];
    if (!explainer) continue;
    const TimeRange span =
        traces.clock(onThread.event.trace).toLocal(TimeRange{graph[edge.from].time, graph.nodes[i].time});
    for (const IdlePiece& piece : explainer->explain(onThread.row, span)) {
      if (piece.cause == IdleCause::Profiler && piece.span.length() >= kLongestLaunchPause)
        graph.profilerStalls.emplace(edges.first, traces.clock(onThread.event.trace).toShared(piece.span));
    }
  }
}

void markOwnWork(const TraceSet& traces, DependencyGraph& graph) {
  std::vector<Edge*> stretch;
  const auto take = [&](NodeId node, EdgeKind kind) {
    const IndexRange edges = graph.edgesTo(node);
    for (Edge& edge : std::span(graph.edges).subspan(edges.first, edges.size())) {
      if (edge.kind == kind) stretch.push_back(&edge);
    }
  };
  const auto endStretch = [&] {
    Duration time;
    for (const Edge* edge : stretch) time += edge->delay - overlapOf(graph.stallsOf(*edge), kAllTime);
    for (Edge* edge : stretch) edge->isOwnWork = time > kLongestLaunchPause;
    stretch.clear();
  };
  for (const auto& [thread, calls] : graph.threads) {
    const Trace& trace = traces[thread.trace];
    for (const CallNodes& call : calls) {
      take(call.start, EdgeKind::Host);
      if (call.launches || call.blocks) {
        endStretch();
      } else if (trace.traitsOf(trace.nameOf(graph[call.end].event.event)).call == CallKind::Other) {
        take(call.end, EdgeKind::Call);
      }
    }
    endStretch();
  }
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    if (graph.nodes[i].kind != NodeKind::End) continue;
    take(idAt<NodeId>(i), EdgeKind::Host);
    endStretch();
  }
}

}  // namespace warpline
