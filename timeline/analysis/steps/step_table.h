#pragma once

#include "timeline/analysis/steps/steps.h"
#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

struct StepRow {
  std::int64_t number = 0;
  Step step;
  Duration pause;
  std::int64_t kernels = 0;
  Duration kernelTime;
  std::vector<std::string> differences;
  RowTarget target;
  /// Of a server's step whose name counts them.
  std::optional<StepTokens> tokens;
};

/// "warm-up", "typical decode", or empty.
[[nodiscard]] std::string titleOf(const Step& step);

/// One StepRow for each step that starts in the scope's time. The slowest of the slow ones say how they differ from the
/// typical one.
[[nodiscard]] TablePtr stepTable(const ReportRequest& request, const Job& job);

}  // namespace warpline
