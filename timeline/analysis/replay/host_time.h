#pragma once

#include "timeline/analysis/replay/dependency_graph.h"

namespace warpline {

// The host's time in a finished graph is the profiler's, the program's own work, or else the cost of launching.

/// Fills DependencyGraph::profilerStalls.
void findProfilerStalls(const TraceSet& traces, DependencyGraph& graph, const Job& job);
/// Sets Edge::isOwnWork. Calls that only ask or set something, such as cudaGetDevice, are part of the work around them.
void markOwnWork(const TraceSet& traces, DependencyGraph& graph);

}  // namespace warpline
