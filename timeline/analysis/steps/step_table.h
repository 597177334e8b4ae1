#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// One row for each step that starts in the scope's time. The slowest of the slow ones say how they differ from the
/// typical one.
[[nodiscard]] TablePtr stepTable(const ReportRequest& request, const Job& job);

}  // namespace warpline
