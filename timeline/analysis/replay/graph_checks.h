#pragma once

#include <string>

#include "timeline/analysis/replay/dependency_graph.h"

namespace warpline {

// A replay with no change gives the measured times whatever edges the graph lacks, so it proves nothing. A missing edge
// shows as a critical path that contradicts what the GPU did.

/// A GPU that works for this share of the time is nearly always busy.
inline constexpr double kNearlyAlwaysPercent = 95;

/// Sets the shares of GraphGaps. O(nodes × log nodes).
void measurePathAgainstGpus(const TraceSet& traces, DependencyGraph& graph);
/// What contradicts the critical path, in whole sentences; or empty.
[[nodiscard]] std::string contradictionOf(const GraphGaps& gaps);

}  // namespace warpline
