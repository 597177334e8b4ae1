#pragma once

#include <string>
#include <vector>

#include "timeline/analysis/replay/dependency_graph.h"

namespace warpline {

/// Why the graph cannot support a prediction, with what to record instead; or empty.
[[nodiscard]] std::string whyUnreliable(const DependencyGraph& graph);

/// Sentences on what the graph is a sample of, and on what it had to infer or could not know.
[[nodiscard]] std::vector<std::string> notesOn(const DependencyGraph& graph);

}  // namespace warpline
