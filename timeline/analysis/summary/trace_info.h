#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table_writer.h"

namespace warpline {

/// For a whole trace these are stored; a scope visits the GPU work.
[[nodiscard]] Totals totalsOf(const ReportRequest& request, const Job& job);

/// What was repaired, left out or not understood; warnings first.
[[nodiscard]] TablePtr diagnosticTable(const TraceSet& traces);

/// The totals and the summary, with the GPUs, the top kernels and findings, and the diagnostics.
[[nodiscard]] Document traceInfo(const ReportRequest& request, const Job& job);

}  // namespace warpline
