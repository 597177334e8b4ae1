#pragma once

#include "timeline/table/report.h"

namespace warpline {

/// The table of the Kernels tab: kernels with their configurations below them, their time on the critical path, and
/// what their counters say. For a file that has only counters, it is the table of counters.
[[nodiscard]] TablePtr kernelTree(const ReportRequest& request, const Job& job);

}  // namespace warpline
