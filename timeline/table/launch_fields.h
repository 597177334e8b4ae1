#pragma once

#include <string>
#include <vector>

#include "timeline/table/launch_fit.h"
#include "timeline/table/table.h"

namespace warpline {

inline constexpr std::string_view kGridOccupancyHelp =
    "Occupancy of the whole GPU, where the grid has too few blocks to reach the theoretical figure";

/// The columns of a launch's grid, block and cluster.
[[nodiscard]] std::vector<Field<Launch>> shapeFields();

/// "grid 4096, block 256".
[[nodiscard]] std::string describeShape(const Launch& launch);

}  // namespace warpline
