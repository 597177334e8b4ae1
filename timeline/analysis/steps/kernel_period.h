#pragma once

#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"

namespace warpline {

/// The stretches in which a stream runs the same sequence of kernels again, each from its first kernel to the next
/// one's. Empty unless a sequence of two names or more comes at least three times. O(kernels).
[[nodiscard]] std::vector<TimeRange> findRepeats(const Trace& trace, RowId stream, const Job& job);

}  // namespace warpline
