#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// Every kernel launch of the scope, by start. For the whole of one trace it is a view of the store and costs nothing.
/// With the option kGroupByOption, it is launchGroupTable().
[[nodiscard]] TablePtr launchTable(const ReportRequest& request, const Job& job);

}  // namespace warpline
