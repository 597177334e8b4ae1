#pragma once

#include <string>

#include "views/rows/row_layout.h"

namespace warpline {

/// A share of the kernel time of all ranks of the trace's run.
[[nodiscard]] double percentOfRun(const TraceSet& traces, TraceId trace, Duration kernelTime);
/// Tells a trace from the others that are open: "Rank 3", "Before: run.sqlite".
[[nodiscard]] std::string runTitleOf(const TraceSet& traces, TraceId trace);
/// What a line's header says: "Context 2 · fluid", "5 threads without GPU work".
[[nodiscard]] std::string titleOf(const TraceSet& traces, const RowChoices& choices, const Line& line);
/// What it says on the right: a share of kernel time, an id.
[[nodiscard]] std::string noteOf(const TraceSet& traces, const ExtraLanes& extra, const Line& line);
/// The titles from the top of the tree down to the row.
[[nodiscard]] std::string pathOf(const TraceSet& traces, RowRef row);

}  // namespace warpline
