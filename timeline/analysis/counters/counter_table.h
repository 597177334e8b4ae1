#pragma once

#include "timeline/table/report.h"

namespace warpline {

[[nodiscard]] bool hasCounters(const TraceSet& traces);

/// One row for each kernel and configuration that has counters, heaviest first.
[[nodiscard]] TablePtr counterTable(const ReportRequest& request, const Job& job);

inline constexpr std::string_view kHowToMeasure =
    "To measure inside kernels, use warpline record --counters, or open Nsight Compute's CSV together with the trace.";

}  // namespace warpline
