#include "timeline/analysis/replay/graph_draft.h"

#include <algorithm>

namespace warpline {

GraphDraft::GraphDraft(const GraphWindow& window)
    : graph_{window, {{.time = window.time.start, .kind = NodeKind::Origin}}} {}

NodeId GraphDraft::add(Node node, std::span<const DraftEdge> causes) {
  const DraftEdge* binding = &*std::ranges::max_element(causes, {}, [&](const DraftEdge& cause) {
    return std::pair(std::min(timeOf(cause.from) + cause.typical, node.time), timeOf(cause.from));
  });
  node.firstEdge = static_cast<std::uint32_t>(graph_.edges.size());
  // The binding edge comes first, so that the path takes it where several would do.
  graph_.edges.push_back({node.time - timeOf(binding->from), binding->from, binding->kind, binding->isInferred});
  for (const DraftEdge& cause : causes) {
    if (&cause != binding)
      graph_.edges.push_back(
          {std::min(cause.typical, node.time - timeOf(cause.from)), cause.from, cause.kind, cause.isInferred});
  }
  graph_.nodes.push_back(node);
  return graph_.end();
}

NodeId GraphDraft::join(std::span<const NodeId> nodes, EventRef call) {
  std::vector<DraftEdge> causes;
  Node node{kAllTime.start, call};
  for (const NodeId id : nodes) {
    if (id == NodeId::None) continue;
    // A call's wait is all that is lost if the call is dropped.
    causes.push_back({id, call.event != EventId::None && id != nodes.front() ? EdgeKind::Wait : EdgeKind::Order});
    node.time = std::max(node.time, timeOf(id));
  }
  if (causes.empty()) return NodeId::None;
  return causes.size() == 1 && causes[0].kind == EdgeKind::Order ? causes[0].from : add(node, causes);
}

NodeId GraphDraft::expect(Time time, std::size_t count) {
  hasLateEdges_ = true;
  graph_.nodes.push_back({.time = time, .firstEdge = static_cast<std::uint32_t>(graph_.edges.size())});
  // Where one never comes, it is taken to have come as measured.
  graph_.edges.insert(graph_.edges.end(), count,
                      {time - timeOf(DependencyGraph::kOrigin), DependencyGraph::kOrigin, EdgeKind::Unexplained});
  return graph_.end();
}

void GraphDraft::arrive(NodeId joint, std::size_t position, NodeId node) {
  graph_.edges[graph_[joint].firstEdge + position] = {std::min(timeOf(joint) - timeOf(node), Duration()), node};
}

DependencyGraph GraphDraft::finish(std::vector<NodeId> last, const Job& job) {
  std::vector<DraftEdge> causes{{DependencyGraph::kOrigin, EdgeKind::Host}};
  Node end{.time = last.empty() ? graph_.window.time.end : graph_.window.time.start, .kind = NodeKind::End};
  std::erase(last, NodeId::None);
  for (const NodeId id : last) {
    causes.push_back({id});
    end.time = std::max(end.time, timeOf(id));
  }
  add(end, causes);
  if (hasLateEdges_) sortNodes(job);
  return std::move(graph_);
}

/// Depth first. Collectives that were paired wrongly can close a cycle, whose last edge is then tied to the origin.
void GraphDraft::sortNodes(const Job& job) {
  enum class State : std::uint8_t { New, Open, Done };
  std::vector<State> states(graph_.nodes.size());
  std::vector<std::pair<NodeId, IndexRange>> open;
  const auto enter = [&](NodeId id) {
    states[indexOf(id)] = State::Open;
    open.emplace_back(id, graph_.edgesTo(id));
  };
  graph_.order.reserve(states.size());
  for (std::size_t i = 0; i < states.size(); ++i) {
    job.poll(i);
    if (states[i] == State::New) enter(idAt<NodeId>(i));
    while (!open.empty()) {
      auto& [node, edges] = open.back();
      if (edges.empty()) {
        states[indexOf(node)] = State::Done;
        graph_.order.push_back(node);
        open.pop_back();
        continue;
      }
      Edge& edge = graph_.edges[edges.first++];
      if (states[indexOf(edge.from)] == State::Open)
        edge = {timeOf(edge.from) + edge.delay - timeOf(DependencyGraph::kOrigin), DependencyGraph::kOrigin,
                EdgeKind::Unexplained};
      if (states[indexOf(edge.from)] == State::New) enter(edge.from);
    }
  }
}

}  // namespace warpline
