#pragma once

#include <string>

#include "occupancy/waves.h"

namespace warpline {

/// The limit and the nearest change: "Registers allow 2 blocks per SM. 80 registers would allow 3."
[[nodiscard]] std::string explainOccupancy(const GpuLimits& gpu, const BlockNeeds& needs);
/// What the grid leaves unused, or empty if there is nothing to say.
[[nodiscard]] std::string explainWaves(const Waves& waves, const GridNeeds& grid);

/// The last wave, however full, and what is doubtful about clusters.
[[nodiscard]] std::string describeTail(const Occupancy& occupancy, const GridNeeds& grid);

}  // namespace warpline
