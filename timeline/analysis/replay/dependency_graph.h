#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "timeline/analysis/replay/graph_window.h"
#include "timeline/table/report_request.h"

namespace warpline {

// What each instant of a run had to wait for. A node is an instant, such as the start of a call or the end of a kernel,
// and it comes as soon as all its edges allow: each edge's delay after the node that the edge comes from.
//
// The edge that held a node back has the delay that was measured, and the others have no more than a typical one. So a
// replay with no change gives the measured times, and one with a change does not keep waits that are no longer needed.
// docs/diagnosis-reference.md lists the edges.

enum class NodeId : std::uint32_t { None = 0xFFFFFFFF };

enum class NodeKind : std::uint8_t {
  Origin,
  CallStart,
  CallEnd,
  WorkStart,
  WorkEnd,
  /// The later of several instants: a stream's wait for an event, or the last rank joining a collective.
  Join,
  /// The end of the scope's last range on a thread, or of the whole scope.
  End
};

enum class EdgeKind : std::uint8_t {
  /// The host's work between two calls.
  Host,
  /// A call's own time.
  Call,
  /// From the start of a call to that of its work.
  Launch,
  /// From the end of one work to the start of the next that waited for it.
  Queue,
  /// A kernel, copy, fill or whole graph running.
  Work,
  /// From the end of work to the return of a call that waited for it.
  Wait,
  /// From the origin to work that has no call in the graph.
  Unexplained,
  /// It only orders, and takes no time.
  Order,
};

struct Node {
  /// As measured, on the shared clock.
  Time time;
  /// Its call, work or range. A Join has the call that made a stream wait, if any.
  EventRef event;
  /// The thread or stream of that event.
  RowId row = RowId::None;
  /// Its edges run from here to the next node's.
  std::uint32_t firstEdge = 0;
  NodeKind kind = NodeKind::Join;
};

struct Edge {
  /// Negative where kernels overlap, or the clocks are a little off.
  Duration delay;
  NodeId from{};
  EdgeKind kind = EdgeKind::Order;
  /// The trace does not record it; it follows from the times.
  bool isInferred = false;
  /// It is part of a stretch of host time between two launches or waits that is too long to be the cost of launching.
  bool isOwnWork = false;
};

/// One call of a thread.
struct CallNodes {
  NodeId start{};
  NodeId end{};
  bool launches = false;
  /// It may wait for the GPU.
  bool blocks = false;
  /// Its thread waited for the GPU outside CUDA just before it.
  bool followsWait = false;
};

/// What the trace lacks, within the graph's window.
struct GraphGaps {
  Duration workTime;
  /// Of that, work without a launch call, and graphs without their kernels.
  Duration unlinkedTime;
  Duration opaqueTime;
  /// Calls that wait, or make a stream wait, without saying for what.
  std::int64_t bareWaits = 0;
  std::int64_t unpairedCollectives = 0;
  /// Threads that launch work, and that no other thread is known to hand over to.
  std::int64_t separateThreads = 0;
  /// Pauses of a thread that are taken to be waits. See IndirectWaits.
  std::int64_t indirectWaits = 0;
  /// Launch calls whose kernels are missing.
  std::int64_t lostLaunches = 0;
  bool clocksDisagree = false;

  // These are shares of the graph's span, by which the critical path is checked.
  /// The least for which any working GPU runs a kernel of its own or a copy.
  double busyPercent = 0;
  /// The path's time in GPU work, and between queued work.
  double pathOnGpuPercent = 0;
  /// The path's time in long synchronizations that have nothing left to wait for.
  double emptyWaitPercent = 0;
};

struct DependencyGraph {
  static constexpr NodeId kOrigin{0};

  GraphWindow window;
  /// The origin is the first, and the end of the scope the last.
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  /// The nodes in an order in which every edge leads forward. Empty where that is their own.
  std::vector<NodeId> order;
  /// Each thread's calls, by time.
  std::map<RowRef, std::vector<CallNodes>> threads;
  /// By position in `edges`: when, within a delay, the profiler held the thread up. No change touches that time.
  std::multimap<std::uint32_t, TimeRange> profilerStalls;
  GraphGaps gaps;

  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes[indexOf(id)]; }
  [[nodiscard]] NodeId end() const { return idAt<NodeId>(nodes.size() - 1); }
  [[nodiscard]] TimeRange span() const { return {nodes.front().time, nodes.back().time}; }
  [[nodiscard]] NodeId nodeAt(std::size_t position) const {
    return order.empty() ? idAt<NodeId>(position) : order[position];
  }
  /// For one of `edges`.
  [[nodiscard]] std::vector<TimeRange> stallsOf(const Edge& edge) const;
  /// Positions in `edges`.
  [[nodiscard]] IndexRange edgesTo(NodeId id) const {
    return {(*this)[id].firstEdge,
            id == end() ? static_cast<std::uint32_t>(edges.size()) : nodes[indexOf(id) + 1].firstEdge};
  }
};

using GraphPtr = std::shared_ptr<const DependencyGraph>;

/// O(events in the window). The graphs of recent scopes are kept with the traces.
[[nodiscard]] GraphPtr dependencyGraphOf(const ReportRequest& request, GraphSize size, const Job& job);

}  // namespace warpline
