#pragma once

#include <cstdint>
#include <optional>

#include "occupancy/occupancy.h"

namespace warpline {

struct GridNeeds {
  std::int64_t blocks = 0;
  /// The SMs that the launch may use: those of its green context, if it has one.
  int smCount = 0;
  /// Both 0 unless the launch has clusters and the driver said how many fit on the device.
  int blocksPerCluster = 0;
  int maxActiveClusters = 0;

  friend bool operator==(const GridNeeds&, const GridNeeds&) = default;
};

/// How a grid fills the device. A wave is as many blocks as are resident at once.
struct Waves {
  std::int64_t blocksPerWave = 0;
  double count = 0;
  bool limitedByClusters = false;
  /// Blocks in the last wave, if that wave is not full.
  std::int64_t tailBlocks = 0;
  /// The most of the run time that a part-filled last wave takes, if blocks are equally long.
  double tailTimePercent = 0;
  /// Mean fill of all waves.
  double fillPercent = 0;
  int idleSms = 0;
  /// Occupancy over all SMs, where the grid or its clusters keep that under the theoretical figure.
  std::optional<double> gridPercent;
};

/// Nothing where the grid or the count of SMs is unknown, or the launch cannot run.
[[nodiscard]] std::optional<Waves> computeWaves(const Occupancy& occupancy, const GridNeeds& grid);

}  // namespace warpline
