#include "occupancy/waves.h"

#include <algorithm>
#include <cmath>

namespace warpline {

std::optional<Waves> computeWaves(const Occupancy& occupancy, const GridNeeds& grid) {
  if (grid.blocks <= 0 || grid.smCount <= 0 || occupancy.blocksPerSm <= 0) return std::nullopt;
  const std::int64_t capacity = std::int64_t{occupancy.blocksPerSm} * grid.smCount;
  const std::int64_t byClusters = std::int64_t{grid.blocksPerCluster} * grid.maxActiveClusters;
  Waves waves;
  waves.limitedByClusters = byClusters > 0 && byClusters < capacity;
  waves.blocksPerWave = waves.limitedByClusters ? byClusters : capacity;
  waves.count = static_cast<double>(grid.blocks) / static_cast<double>(waves.blocksPerWave);
  waves.tailBlocks = grid.blocks % waves.blocksPerWave;
  if (waves.tailBlocks > 0) waves.tailTimePercent = 100 / std::ceil(waves.count);
  waves.fillPercent = 100 * waves.count / std::ceil(waves.count);
  const std::int64_t resident = std::min(grid.blocks, waves.blocksPerWave);
  waves.idleSms = static_cast<int>(std::max<std::int64_t>(grid.smCount - resident, 0));
  if (resident < capacity) {
    waves.gridPercent = occupancy.percent * static_cast<double>(resident) / static_cast<double>(capacity);
  }
  return waves;
}

}  // namespace warpline
