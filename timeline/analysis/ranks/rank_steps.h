#pragma once

#include <vector>

#include "timeline/table/report_request.h"

namespace warpline {

/// How long each rank computed and communicated in each step.
struct RankSteps {
  struct Cell {
    Duration compute;
    Duration communication;
  };

  /// On the shared clock. Of more than a few hundred, an even sample.
  std::vector<TimeRange> steps;
  std::vector<std::size_t> numbers;
  /// For each of the Ranks, by step. A kernel counts for the step in which it starts.
  std::vector<std::vector<Cell>> cells;
  std::vector<std::string> titles;
};

[[nodiscard]] RankSteps rankStepsOf(const ReportRequest& request, const Job& job);

}  // namespace warpline
