#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "occupancy/waves.h"

namespace warpline {

/// The inputs of a launch that its author can change.
enum class Knob : std::uint8_t { Threads, Registers, SharedBytes };

struct KnobRange {
  int lowest = 0;
  int highest = 0;
  /// Occupancy is the same for all values that round up to the same multiple of this.
  int step = 1;
};

[[nodiscard]] KnobRange rangeOf(const GpuLimits& gpu, Knob knob);
[[nodiscard]] int valueOf(const BlockNeeds& needs, Knob knob);

/// `needs` with one input changed. The driver would choose the carve-out anew, so the recorded one is dropped.
[[nodiscard]] BlockNeeds withKnob(BlockNeeds needs, Knob knob, int value);

/// The smallest change that fits more blocks on an SM and raises occupancy: every limiting input, at its new value.
struct NextBlock {
  std::optional<int> threads;
  std::optional<int> registers;
  std::optional<int> sharedBytes;
  std::optional<int> barriers;
  /// The carve-out, not the block, is what must change.
  bool largerCarveOut = false;
  Occupancy result;
};

/// Nothing where occupancy is full or where the hardware's count of blocks is the limit.
[[nodiscard]] std::optional<NextBlock> nearestChange(const GpuLimits& gpu, const BlockNeeds& needs);

/// The block size with the highest occupancy; of several, the nearest to the present one.
[[nodiscard]] int bestBlockSize(const GpuLimits& gpu, const BlockNeeds& needs);

/// The threads of a whole launch.
[[nodiscard]] std::int64_t threadsOf(const BlockNeeds& needs, const GridNeeds& grid);

/// The grid that runs `threads` threads in all, in blocks of `blockThreads`. It keeps whole clusters.
[[nodiscard]] GridNeeds gridFor(GridNeeds grid, std::int64_t threads, int blockThreads);

/// Another block size for a launch, with the grid that keeps its work the same.
struct BlockSizeAdvice {
  int threads = 0;
  GridNeeds grid;
  double percent = 0;
  /// The occupancy if shared memory grows in step with the block. It is given where a block has a whole number of words
  /// for each thread, which suggests that it does, and where that would give less.
  std::optional<double> percentIfSharedGrows;
};

/// The best block size, if it fills the GPU better. It does not where the grid has too few threads in all.
[[nodiscard]] std::optional<BlockSizeAdvice> adviseBlockSize(const GpuLimits& gpu, const BlockNeeds& needs,
                                                             const GridNeeds& grid);

/// How one resource of an SM is spent. The three parts add up to its capacity.
struct ResourceUse {
  Resource resource = Resource::Warps;
  /// Taken by resident blocks, rounding included.
  std::int64_t used = 0;
  /// Enough for more blocks, which another resource keeps out.
  std::int64_t free = 0;
  /// Left over, but too little for a block.
  std::int64_t stranded = 0;
};

[[nodiscard]] std::vector<ResourceUse> resourceUse(const GpuLimits& gpu, const BlockNeeds& needs);

}  // namespace warpline
