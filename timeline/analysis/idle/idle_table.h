#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// One row for each cause that has any time, largest first. They add up to the idle time of all GPUs exactly.
[[nodiscard]] TablePtr idleTable(const ReportRequest& request, const Job& job);
/// One row for each cause and the range, operator, call or copy that it is attributed to.
[[nodiscard]] TablePtr idleSubjectTable(const ReportRequest& request, const Job& job);
/// The longest gaps, as far as they lie in the scope.
[[nodiscard]] TablePtr gapTable(const ReportRequest& request, const Job& job);
/// Causes with their subjects below them, and then the longest gaps.
[[nodiscard]] TablePtr idleTree(const ReportRequest& request, const Job& job);

}  // namespace warpline
