#pragma once

#include "timeline/analysis/comparison/comparison.h"

namespace warpline {

/// Its rows are those of Comparison::kernels.
[[nodiscard]] TablePtr kernelChangeTable(const Comparison& runs);
/// One row for each cause that either run has, the largest change first.
[[nodiscard]] TablePtr idleChangeTable(const Comparison& runs, const Job& job);
/// "385.7 µs → 1.54 ms (× 4.0)", from nanoseconds.
[[nodiscard]] std::string describeChange(double before, double after);
/// A sentence on Comparison::stepTimeOf().
[[nodiscard]] std::string describeStepTime(const Comparison& runs);
/// Kernel time, and then that.
[[nodiscard]] std::string describeComparison(const Comparison& runs);

}  // namespace warpline
