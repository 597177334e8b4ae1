#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

// What the open traces have, whatever the scope.

[[nodiscard]] TablePtr gpuTable(const ReportRequest& request);
[[nodiscard]] TablePtr threadTable(const ReportRequest& request);

}  // namespace warpline
