#pragma once

#include "timeline/table/report.h"

namespace warpline {

/// One row for each line of the user's own code that has launched kernels, heaviest first.
[[nodiscard]] TablePtr lineTable(const ReportRequest& request, const Job& job);

inline constexpr std::string_view kHowToRecordStacks =
    "To lead to lines of source, use warpline record, or PyTorch's profiler with with_stack=True.";

}  // namespace warpline
