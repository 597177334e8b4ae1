#pragma once

#include "timeline/analysis/question.h"
#include "timeline/analysis/table.h"

namespace warpline {

/// One row for each full name, heaviest first. For the whole of one trace it reads no events.
[[nodiscard]] TablePtr kernelTable(const Question& question, const Job& job);
/// One row for each kernel and launch configuration, heaviest first.
[[nodiscard]] TablePtr configurationTable(const Question& question, const Job& job);
/// Kernels, with their configurations below them.
[[nodiscard]] TablePtr kernelTree(const Question& question, const Job& job);

/// Whether two launches of a kernel have the same grid, block, cluster, registers and shared memory.
[[nodiscard]] bool isSameConfiguration(const Launch& a, const Launch& b);

}  // namespace warpline
