#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// One row for each file, in the order of ranksInOrder(): where its time went, and how it was placed.
[[nodiscard]] TablePtr rankTable(const ReportRequest& request, const Job& job);

/// The straggler of such a table, if it has one, and how well the clocks agree.
[[nodiscard]] std::string describeRanks(const Table& ranks);

}  // namespace warpline
