#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// One row for each name of a range, heaviest first, with the kernels launched in it. Where ranges of one name nest, a
/// kernel counts once.
[[nodiscard]] TablePtr rangeTable(const ReportRequest& request, const Job& job);
/// The same, with one row for each path of nested names.
[[nodiscard]] TablePtr rangeTree(const ReportRequest& request, const Job& job);

}  // namespace warpline
