#include "timeline/analysis/replay/graph_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "timeline/analysis/thresholds.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// A communication kernel may only be waiting for another rank's host, so it does not make its GPU busy.
double leastBusyPercent(const TraceSet& traces, const DependencyGraph& graph) {
  std::map<std::pair<TraceId, GpuId>, std::vector<TimeRange>> work;
  for (const Node& node : graph.nodes) {
    if (node.kind != NodeKind::WorkEnd) continue;
    const Trace& trace = traces[node.event.trace];
    std::vector<TimeRange>& spans = work[{node.event.trace, trace.row(node.row).gpu}];
    if (!trace.traitsOf(trace.nameOf(node.event.event)).isCommunication()) spans.push_back(traces.spanOf(node.event));
  }
  double least = work.empty() ? 0 : 100;
  for (auto& [gpu, spans] : work)
    least = std::min(least, percentOf(overlapOf(unionOf(std::move(spans)), graph.span()), graph.span().length()));
  return least;
}

}  // namespace

void measurePathAgainstGpus(const TraceSet& traces, DependencyGraph& graph) {
  Duration onGpu;
  Duration inEmptyWaits;
  for (NodeId id = graph.end(); !graph.edgesTo(id).empty();) {
    const std::uint32_t binding = graph.edgesTo(id).first;
    const Edge& edge = graph.edges[binding];
    const Node& node = graph[id];
    if (edge.kind == EdgeKind::Work || edge.kind == EdgeKind::Queue) onGpu += edge.delay;
    if (node.kind == NodeKind::CallEnd && edge.delay > kLongestLaunchPause && !graph.profilerStalls.contains(binding) &&
        traces.traitsOf(traces.nameOf(node.event)).call == CallKind::Synchronization)
      inEmptyWaits += edge.delay;
    id = edge.from;
  }
  graph.gaps.pathOnGpuPercent = percentOf(onGpu, graph.span().length());
  graph.gaps.emptyWaitPercent = percentOf(inEmptyWaits, graph.span().length());
  graph.gaps.busyPercent = leastBusyPercent(traces, graph);
}

std::string contradictionOf(const GraphGaps& gaps) {
  constexpr double kLeastOnGpu = 50;
  constexpr double kMostInEmptyWaits = 25;
  if (gaps.busyPercent >= kNearlyAlwaysPercent && gaps.pathOnGpuPercent < kLeastOnGpu)
    return fmt::format(
        "The GPU is busy for {} of the time, yet the recorded waits put only {} of the critical path on it. So the "
        "host "
        "probably waits for it in a way that was not recorded. Record with warpline record, or with Python stacks.",
        formatPercent(std::floor(gaps.busyPercent)), formatPercent(std::round(std::max(gaps.pathOnGpuPercent, 0.0))));
  if (gaps.emptyWaitPercent > kMostInEmptyWaits)
    return fmt::format(
        "For {} of the time, the host waits for the GPU although all recorded work is done. It may wait for another "
        "process, for a host function in a stream, or for work whose records are missing.",
        formatPercent(std::round(gaps.emptyWaitPercent)));
  return {};
}

}  // namespace warpline
