#pragma once

#include "timeline/base/job.h"
#include "timeline/platform/file.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// Writes the schema's tables for the scope, and beside them what it takes to open the database as a trace again.
/// `view` is the window's state as JSON for a file that is shared, whose source paths are then trimmed; or empty.
void exportDatabase(const ReportRequest& request, const Path& target, const Job& job, std::string_view view = {});

}  // namespace warpline
