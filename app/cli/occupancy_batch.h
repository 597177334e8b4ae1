#pragma once

#include <cstdint>
#include <vector>

#include "timeline/analysis/occupancy/occupancy_table.h"
#include "timeline/platform/file.h"

namespace warpline {

/// Reads launches from CSV as programs and spreadsheets save it. An error names the line, the column and the value.
[[nodiscard]] std::vector<OccupancyCase> readOccupancyBatch(const Path& path);

}  // namespace warpline
