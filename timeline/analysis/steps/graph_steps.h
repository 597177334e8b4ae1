#pragma once

#include "timeline/analysis/steps/step.h"
#include "timeline/base/job.h"
#include "timeline/model/trace.h"

namespace warpline {

struct GraphSteps {
  /// Empty unless one graph is launched three times or more, and takes half of its GPU's work.
  Steps steps;
  /// How often the next most launched graph is.
  std::size_t otherLaunches = 0;
};

/// Each launch of the graph that takes the most time, up to the next one.
[[nodiscard]] GraphSteps stepsOfGraphs(const Trace& trace, const Job& job);

}  // namespace warpline
