#include "occupancy/what_if.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace warpline {
namespace {

/// The highest value of `knob` below the present one at which `resource` allows `blocks`.
std::optional<int> highestAllowing(const GpuLimits& gpu, const BlockNeeds& needs, Knob knob, Resource resource,
                                   int blocks) {
  const KnobRange range = rangeOf(gpu, knob);
  const auto allows = [&](int value) {
    return computeOccupancy(gpu, withKnob(needs, knob, value)).blocksAllowedBy(resource).value_or(blocks) >= blocks;
  };
  const int present = valueOf(needs, knob);
  if (present > range.highest && allows(range.highest)) return range.highest;
  for (int value = (std::min(present, range.highest) - 1) / range.step * range.step; value >= range.lowest;
       value -= range.step) {
    if (allows(value)) return value;
  }
  return std::nullopt;
}

}  // namespace

KnobRange rangeOf(const GpuLimits& gpu, Knob knob) {
  switch (knob) {
    case Knob::Threads:
      return {1, kMaxThreadsPerBlock, kWarpSize};
    case Knob::Registers:
      return {1, gpu.registersPerThread, 8};
    case Knob::SharedBytes:
      break;
  }
  return {0, gpu.sharedPerBlock, gpu.sharedUnit};
}

int valueOf(const BlockNeeds& needs, Knob knob) {
  if (knob == Knob::Threads) return needs.threads;
  return knob == Knob::Registers ? needs.registers : needs.sharedBytes;
}

BlockNeeds withKnob(BlockNeeds needs, Knob knob, int value) {
  if (knob == Knob::Threads) needs.threads = value;
  if (knob == Knob::Registers) needs.registers = value;
  if (knob == Knob::SharedBytes) needs.sharedBytes = value;
  needs.carveOutBytes.reset();
  return needs;
}

std::optional<NextBlock> nearestChange(const GpuLimits& gpu, const BlockNeeds& needs) {
  const Occupancy now = computeOccupancy(gpu, needs);
  if (now.isFull() || now.isLimitedBy(Resource::Blocks)) return std::nullopt;
  const int wanted = now.blocksPerSm + 1;
  NextBlock next;
  BlockNeeds changed = needs;
  changed.carveOutBytes.reset();
  const auto stillLimits = [&](Resource resource) {
    return computeOccupancy(gpu, changed).blocksAllowedBy(resource).value_or(wanted) < wanted;
  };
  const auto lower = [&](Knob knob, Resource resource, std::optional<int>& value) {
    if (stillLimits(resource)) value = highestAllowing(gpu, changed, knob, resource, wanted);
    if (value) changed = withKnob(changed, knob, *value);
  };
  lower(Knob::Threads, Resource::Warps, next.threads);
  lower(Knob::Registers, Resource::Registers, next.registers);
  if (now.isLimitedBy(Resource::SharedMemory) && now.carveOutBytes < gpu.sharedPerSm) {
    changed.carveOutPercent.reset();
    next.largerCarveOut = true;
  }
  lower(Knob::SharedBytes, Resource::SharedMemory, next.sharedBytes);
  if (stillLimits(Resource::Barriers)) next.barriers = changed.barriers = gpu.barriersPerSm / wanted;
  next.result = computeOccupancy(gpu, changed);
  if (next.result.blocksPerSm < wanted || next.result.percent <= now.percent) return std::nullopt;
  return next;
}

int bestBlockSize(const GpuLimits& gpu, const BlockNeeds& needs) {
  int best = kWarpSize;
  double bestPercent = -1;
  for (int threads = kWarpSize; threads <= kMaxThreadsPerBlock; threads += kWarpSize) {
    const double percent = computeOccupancy(gpu, withKnob(needs, Knob::Threads, threads)).percent;
    const bool nearer = std::abs(threads - needs.threads) <= std::abs(best - needs.threads);
    if (percent > bestPercent || (percent == bestPercent && nearer)) {
      best = threads;
      bestPercent = percent;
    }
  }
  return best;
}

GridNeeds gridFor(GridNeeds grid, std::int64_t threads, int blockThreads) {
  const std::int64_t cluster = std::max(grid.blocksPerCluster, 1);
  const std::int64_t clusterThreads = cluster * std::max(blockThreads, 1);
  grid.blocks = (threads / clusterThreads + (threads % clusterThreads > 0 ? 1 : 0)) * cluster;
  grid.maxActiveClusters = 0;
  return grid;
}

std::int64_t threadsOf(const BlockNeeds& needs, const GridNeeds& grid) {
  const std::int64_t threads = std::max(needs.threads, 1);
  return std::min(grid.blocks, std::numeric_limits<std::int64_t>::max() / 2 / threads) * threads;
}

std::optional<BlockSizeAdvice> adviseBlockSize(const GpuLimits& gpu, const BlockNeeds& needs, const GridNeeds& grid) {
  const auto reached = [&](const BlockNeeds& block, const GridNeeds& blocks) {
    const Occupancy occupancy = computeOccupancy(gpu, block);
    const std::optional<Waves> waves = computeWaves(occupancy, blocks);
    return waves ? waves->gridPercent.value_or(occupancy.percent) : occupancy.percent;
  };
  BlockNeeds best = withKnob(needs, Knob::Threads, bestBlockSize(gpu, needs));
  BlockSizeAdvice advice{best.threads, gridFor(grid, threadsOf(needs, grid), best.threads)};
  advice.percent = reached(best, advice.grid);
  // Rounding the grid up adds a few threads, which is no gain.
  constexpr double kLeastGainPercent = 1;
  if (best.threads == needs.threads || advice.percent < reached(needs, grid) + kLeastGainPercent) return std::nullopt;
  constexpr int kWordBytes = 4;
  if (needs.threads > 0 && needs.sharedBytes % (std::int64_t{kWordBytes} * needs.threads) == 0) {
    const std::int64_t grown = std::int64_t{needs.sharedBytes} / needs.threads * best.threads;
    best.sharedBytes = static_cast<int>(std::min<std::int64_t>(grown, gpu.sharedPerBlock + 1));
    if (const double percent = reached(best, advice.grid); percent < advice.percent)
      advice.percentIfSharedGrows = percent;
  }
  return advice;
}

std::vector<ResourceUse> resourceUse(const GpuLimits& gpu, const BlockNeeds& needs) {
  const Occupancy occupancy = computeOccupancy(gpu, needs);
  std::vector<ResourceUse> uses;
  const auto add = [&](Resource resource, std::int64_t perBlock, std::int64_t capacity) {
    const std::optional<int> allowed = occupancy.blocksAllowedBy(resource);
    const std::int64_t used = perBlock * occupancy.blocksPerSm;
    const std::int64_t usable = allowed ? perBlock * *allowed : capacity;
    uses.push_back({resource, used, usable - used, capacity - usable});
  };
  add(Resource::Warps, occupancy.warpsPerBlock, gpu.warpsPerSm);
  add(Resource::Blocks, 1, gpu.blocksPerSm);
  add(Resource::Registers, allocatedRegistersPerWarp(needs.registers) * occupancy.warpsPerBlock, gpu.registersPerSm);
  add(Resource::SharedMemory, allocatedSharedBytes(gpu, needs.sharedBytes), occupancy.carveOutBytes);
  if (occupancy.blocksAllowedBy(Resource::Barriers)) add(Resource::Barriers, needs.barriers, gpu.barriersPerSm);
  return uses;
}

}  // namespace warpline
