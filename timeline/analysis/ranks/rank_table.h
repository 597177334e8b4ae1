#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// One row for each file, in the order of ranksInOrder(): where its time went, and how it was placed. Its note
/// names the straggler, if there is one, and says how well the clocks agree.
[[nodiscard]] TablePtr rankTable(const ReportRequest& request, const Job& job);

}  // namespace warpline
