#pragma once

#include <vector>

#include "timeline/analysis/replay/prediction.h"

namespace warpline {

/// A prediction in terms of steps. A step counts from the end of the GPU work of the one before to the end of its own,
/// which are instants that a replay has too.
struct PredictedSteps {
  /// From the start of the step that is shown.
  struct Work {
    EventRef event;
    RowId stream;
    TimeRange measured;
    TimeRange predicted;
  };

  /// Of those that are averaged; 0 where the scope has fewer than two. All else is then about the whole scope.
  std::int64_t count = 0;
  Duration measuredMean;
  Duration predictedMean;
  /// Of the step whose time is the median.
  std::vector<Work> work;
};

/// The prediction must have times. O(nodes).
[[nodiscard]] PredictedSteps stepsOf(const ReportRequest& request, const Prediction& prediction, const Job& job);

}  // namespace warpline
