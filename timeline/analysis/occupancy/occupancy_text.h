#pragma once

#include <string>

#include "occupancy/waves.h"

namespace warpline {

/// Whether to say what could be changed. Users cannot change a library's kernel, and one that spills must not lose
/// registers.
enum class Suggestions : std::uint8_t { Given, ForSpillingKernel, LeftOut };

/// The limit and the nearest change: "Registers allow 2 blocks per SM. 80 registers would allow 3."
[[nodiscard]] std::string explainOccupancy(const GpuLimits& gpu, const BlockNeeds& needs,
                                           Suggestions suggestions = Suggestions::Given);
/// Whether a kernel fills so little of the GPU, for so much of the kernel time, that this deserves a warning.
[[nodiscard]] constexpr bool isOccupancyCostly(double occupancyPercent, double sharePercent) {
  return occupancyPercent < 50 && sharePercent >= 5;
}

/// What the grid leaves unused, or empty if there is nothing to say.
[[nodiscard]] std::string explainWaves(const Waves& waves, const GridNeeds& grid);

/// The last wave, however full, and what is doubtful about clusters.
[[nodiscard]] std::string describeTail(const Occupancy& occupancy, const GridNeeds& grid);

}  // namespace warpline
