#include "timeline/analysis/replay/replay.h"

#include <algorithm>

namespace warpline {

std::vector<Time> replay(const DependencyGraph& graph, const Delays& delays, const Job& job) {
  const Time origin = graph.span().start;
  std::vector<Time> times(graph.nodes.size(), origin);
  for (std::size_t i = 1; i < times.size(); ++i) {
    job.poll(i);
    const NodeId node = graph.nodeAt(i);
    const IndexRange edges = graph.edgesTo(node);
    Time time = kAllTime.start;
    for (std::uint32_t edge = edges.first; edge < edges.last; ++edge) {
      if (delays.ofEdge[edge] != Delays::kRemoved)
        time = std::max(time, times[indexOf(graph.edges[edge].from)] + delays.ofEdge[edge]);
    }
    times[indexOf(node)] = time == kAllTime.start ? origin : std::min(time, kAllTime.end);
  }
  return times;
}

std::vector<Duration> slackOf(const DependencyGraph& graph, const Job& job) {
  std::vector<Duration> slack(graph.nodes.size());
  for (std::size_t i = 0; i < slack.size(); ++i)
    slack[i] = std::max(graph.span().end - graph.nodes[i].time, Duration());
  for (std::size_t i = slack.size(); i-- > 0;) {
    job.poll(i);
    const NodeId node = graph.nodeAt(i);
    const IndexRange edges = graph.edgesTo(node);
    for (const Edge& edge : std::span(graph.edges).subspan(edges.first, edges.size())) {
      Duration& own = slack[indexOf(edge.from)];
      own = std::min(own, slack[indexOf(node)] + (graph[node].time - graph[edge.from].time - edge.delay));
    }
  }
  return slack;
}

}  // namespace warpline
