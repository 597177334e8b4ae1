#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// Copies and fills: one row for each direction and pair of memory kinds, heaviest first.
[[nodiscard]] TablePtr memoryTable(const ReportRequest& request, const Job& job);

}  // namespace warpline
