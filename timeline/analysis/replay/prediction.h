#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/analysis/replay/critical_path.h"

namespace warpline {

/// What a scope would take after some changes.
struct Prediction {
  GraphPtr graph;
  Duration measured;
  /// Nothing where the trace cannot support a prediction. The first assumption then says why.
  std::optional<Duration> predicted;
  /// What would then take the most of the path, as PathSplit::describeLargest() says it.
  std::string nextBottleneck;
  std::vector<std::string> assumptions;
  /// Of each node of the graph, if there is a prediction.
  std::vector<Time> times;
  /// For each change, how many events it applies to.
  std::vector<std::int64_t> matches;

  [[nodiscard]] std::optional<double> changePercent() const {
    return predicted ? std::optional(percentOf(*predicted - measured, measured)) : std::nullopt;
  }
};

[[nodiscard]] Prediction predict(const ReportRequest& request, const Changes& changes, GraphSize size, const Job& job);

struct Gain {
  /// How much sooner the graph would end.
  Duration time;
  /// Those of the changes that apply to something.
  Changes changes;
};

/// The graph must be reliable.
[[nodiscard]] Gain gainOf(const TraceSet& traces, const DependencyGraph& graph, const Changes& changes, const Job& job);

}  // namespace warpline
