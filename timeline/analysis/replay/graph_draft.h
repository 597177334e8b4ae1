#pragma once

#include <initializer_list>

#include "timeline/analysis/replay/dependency_graph.h"

namespace warpline {

/// An edge whose delay is not settled yet.
struct DraftEdge {
  NodeId from = NodeId::None;
  EdgeKind kind = EdgeKind::Order;
  /// What the delay would have been, had this held the node back.
  Duration typical;
  bool isInferred = false;
};

/// A graph under construction, to which nodes are appended with all their edges.
class GraphDraft {
 public:
  explicit GraphDraft(const GraphWindow& window);

  [[nodiscard]] DependencyGraph& graph() { return graph_; }
  [[nodiscard]] Time timeOf(NodeId id) const { return graph_[id].time; }

  /// The cause that would let the node come last is taken to have held it back. There must be one.
  NodeId add(Node node, std::span<const DraftEdge> causes);
  NodeId add(Node node, std::initializer_list<DraftEdge> causes) {
    return add(node, std::span(causes.begin(), causes.size()));
  }
  /// A node at the latest of these, which may include NodeId::None. A single node with no call is returned as it is.
  NodeId join(std::span<const NodeId> nodes, EventRef call = {});

  /// The last of `count` nodes that are still to come, at `time`. Give each to arrive().
  NodeId expect(Time time, std::size_t count);
  void arrive(NodeId joint, std::size_t position, NodeId node);

  /// Adds the end of the scope, which waits for these, and puts the nodes in order.
  [[nodiscard]] DependencyGraph finish(std::vector<NodeId> last, const Job& job);

 private:
  void sortNodes(const Job& job);

  DependencyGraph graph_;
  bool hasLateEdges_ = false;
};

}  // namespace warpline
