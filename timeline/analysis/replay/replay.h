#pragma once

#include <limits>
#include <vector>

#include "timeline/analysis/replay/change.h"
#include "timeline/analysis/replay/dependency_graph.h"

namespace warpline {

/// The delay of each edge of a graph, after some changes.
struct Delays {
  static constexpr Duration kRemoved{std::numeric_limits<std::int64_t>::min()};

  std::vector<Duration> ofEdge;
  /// For each change, the events that it applies to.
  std::vector<std::int64_t> matches;
  /// Calls that waited for the GPU, and no longer do.
  std::int64_t droppedWaits = 0;
  /// Ranges that were to be one graph, and that waits or allocations cut into several.
  std::int64_t cutRanges = 0;
};

/// O(nodes) for each change.
[[nodiscard]] Delays delaysAfter(const TraceSet& traces, const DependencyGraph& graph, std::span<const Change> changes,
                                 const Job& job);

/// The time of each node, in one pass.
[[nodiscard]] std::vector<Time> replay(const DependencyGraph& graph, const Delays& delays, const Job& job);

/// How much later each node could come without the end coming later. For the graph as it was measured.
[[nodiscard]] std::vector<Duration> slackOf(const DependencyGraph& graph, const Job& job);

}  // namespace warpline
