#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// One row for each CUDA runtime or driver function, heaviest first.
[[nodiscard]] TablePtr apiTable(const ReportRequest& request, const Job& job);

}  // namespace warpline
