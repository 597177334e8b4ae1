#pragma once

#include "timeline/counters/kernel_verdict.h"

namespace warpline {

/// The causes that show in which instructions a kernel's warps wait for. Its counters may be empty.
[[nodiscard]] std::vector<KernelVerdict::Reason> sampledCausesOf(const SampleProfile& samples,
                                                                 const KernelCounters& counters,
                                                                 const KernelShape& shape);

}  // namespace warpline
