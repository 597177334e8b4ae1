#pragma once

#include <span>
#include <vector>

#include "timeline/analysis/replay/dependency_graph.h"

namespace warpline {

/// Whether the program's own work between two launches ends a run, or is taken to be needed only for the capture.
enum class OwnWork : std::uint8_t { EndsRun, IsCaptured };

/// The parts of these calls that can each be captured as one CUDA graph, from their first launch to their last. A graph
/// can hold neither a wait for the GPU nor an allocation that blocks. A single launch is no run.
[[nodiscard]] std::vector<std::span<const CallNodes>> launchRunsOf(const TraceSet& traces, const DependencyGraph& graph,
                                                                   std::span<const CallNodes> calls, OwnWork ownWork);

}  // namespace warpline
