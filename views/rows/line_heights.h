#pragma once

#include <span>

#include "views/rows/row_layout.h"

namespace warpline {

/// By what share of their heights the lines with GPU work, which are not yet stacked, grow within `room` pixels. Other
/// lines stay compact. It is negative where they must shrink so that every context and the first thread are in sight.
[[nodiscard]] double growthToFill(const TraceSet& traces, std::span<const Line> lines, int room);
/// Gives each line its place, and the height that the user chose or else that of this growth.
void stackLines(const TraceSet& traces, const RowChoices& choices, double growth, std::span<Line> lines);

}  // namespace warpline
