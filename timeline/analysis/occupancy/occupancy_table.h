#pragma once

#include <vector>

#include "occupancy/occupancy.h"
#include "timeline/table/table.h"

namespace warpline {

struct OccupancyCase {
  GpuLimits gpu;
  BlockNeeds needs;
};

/// The calculator's answer for each case.
[[nodiscard]] TablePtr occupancyTable(const std::vector<OccupancyCase>& cases);

}  // namespace warpline
