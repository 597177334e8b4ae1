#pragma once

#include "timeline/analysis/operators/kernel_groups.h"

namespace warpline {

/// A table of KernelGroups. Its note says what the trace lacks, and gives the model's FLOP utilization.
[[nodiscard]] TablePtr kernelGroupTable(const ReportRequest& request, std::span<const GroupLevel> levels,
                                        const Job& job);

}  // namespace warpline
