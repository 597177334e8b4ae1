#pragma once

#include <vector>

#include "timeline/analysis/replay/prediction.h"

namespace warpline {

/// A prediction in terms of steps: the step time, and what it would be if it shrank as the steady steps do in the
/// replay.
struct PredictedSteps {
  /// From the start of the step that is shown.
  struct Work {
    EventRef event;
    RowId stream;
    TimeRange measured;
    TimeRange predicted;
  };

  /// Of the steady steps; 0 where the scope has none. All else is then about the whole scope.
  std::int64_t count = 0;
  Duration measuredMean;
  Duration predictedMean;
  /// Of the steady step whose time is nearest to the mean.
  std::vector<Work> work;
};

/// The prediction must have times. O(nodes).
[[nodiscard]] PredictedSteps stepsOf(const ReportRequest& request, const Prediction& prediction, const Job& job);

}  // namespace warpline
