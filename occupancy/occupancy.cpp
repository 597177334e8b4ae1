#include "occupancy/occupancy.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr std::int64_t roundUp(std::int64_t value, std::int64_t unit) { return (value + unit - 1) / unit * unit; }

int blocksByRegisters(const GpuLimits& gpu, int registers, int warps, int partitions) {
  const std::int64_t perWarp = allocatedRegistersPerWarp(registers);
  if (registers > gpu.registersPerThread || perWarp * roundUp(warps, partitions) > gpu.registersPerBlock) return 0;
  return static_cast<int>(gpu.registersPerSm / partitions / perWarp * partitions / warps);
}

std::optional<int> registerLimit(const GpuLimits& gpu, int registers, int warps) {
  if (registers <= 0) return std::nullopt;
  // A kernel for 6.0 must also fit the rest of its family, which has four partitions.
  constexpr int kUsualPartitions = 4;
  if (blocksByRegisters(gpu, registers, warps, kUsualPartitions) == 0) return 0;
  return blocksByRegisters(gpu, registers, warps, gpu.registerPartitions);
}

int smallestStepHolding(const GpuLimits& gpu, std::int64_t bytes) {
  for (const int kibibytes : gpu.carveOutSteps) {
    if (const int step = kibibytes * 1024; step >= bytes) return std::min(step, gpu.sharedPerSm);
  }
  return gpu.sharedPerSm;
}

int carveOutFor(const GpuLimits& gpu, const BlockNeeds& needs, std::int64_t blockBytes) {
  if (gpu.carveOutSteps.empty()) return gpu.sharedPerSm;
  if (needs.carveOutBytes && *needs.carveOutBytes >= blockBytes) return std::min(*needs.carveOutBytes, gpu.sharedPerSm);
  if (!needs.carveOutPercent) return gpu.sharedPerSm;
  const int preferred = smallestStepHolding(gpu, std::int64_t{*needs.carveOutPercent} * gpu.sharedPerSm / 100);
  if (preferred >= blockBytes) return preferred;
  constexpr int kVolta = 7;
  return gpu.capability.major >= kVolta ? smallestStepHolding(gpu, blockBytes) : gpu.sharedPerSm;
}

}  // namespace

int warpsOf(int threads) { return static_cast<int>(roundUp(std::max(threads, 1), kWarpSize) / kWarpSize); }

std::int64_t allocatedRegistersPerWarp(int registersPerThread) {
  constexpr int kRegisterUnit = 256;
  return roundUp(std::int64_t{registersPerThread} * kWarpSize, kRegisterUnit);
}

std::int64_t allocatedSharedBytes(const GpuLimits& gpu, int sharedBytes) {
  return roundUp(std::int64_t{std::max(sharedBytes, 0)} + gpu.sharedReserved, gpu.sharedUnit);
}

std::vector<Resource> Occupancy::limiters() const {
  std::vector<Resource> result;
  for (const ResourceInfo& info : kResources) {
    if (isLimitedBy(info.resource)) result.push_back(info.resource);
  }
  return result;
}

Occupancy computeOccupancy(const GpuLimits& gpu, const BlockNeeds& needs) {
  Occupancy result;
  const auto allow = [&](Resource resource, std::optional<int> blocks) {
    result.allowed.at(static_cast<std::size_t>(resource)) = blocks;
  };
  result.warpsPerBlock = warpsOf(needs.threads);
  allow(Resource::Warps, needs.threads > kMaxThreadsPerBlock ? 0 : gpu.warpsPerSm / result.warpsPerBlock);
  allow(Resource::Blocks, gpu.blocksPerSm);
  allow(Resource::Registers, registerLimit(gpu, needs.registers, result.warpsPerBlock));

  const std::int64_t blockBytes = allocatedSharedBytes(gpu, needs.sharedBytes);
  result.carveOutBytes = carveOutFor(gpu, needs, blockBytes);
  if (blockBytes > std::int64_t{gpu.sharedPerBlock} + gpu.sharedReserved) {
    allow(Resource::SharedMemory, 0);
  } else if (blockBytes > 0) {
    allow(Resource::SharedMemory, static_cast<int>(result.carveOutBytes / blockBytes));
  }
  if (gpu.barriersPerSm > 0 && needs.barriers > 0) {
    // One barrier is what every kernel is assumed to have, so it is no reason worth naming.
    const int blocks = gpu.barriersPerSm / needs.barriers;
    if (needs.barriers > 1 || blocks < gpu.blocksPerSm) allow(Resource::Barriers, blocks);
  }

  result.blocksPerSm = gpu.blocksPerSm;
  for (const std::optional<int>& blocks : result.allowed) {
    if (blocks) result.blocksPerSm = std::min(result.blocksPerSm, *blocks);
  }
  const auto tiesOtherwise = [&](const ResourceInfo& info) {
    return info.resource != Resource::SharedMemory && result.isLimitedBy(info.resource);
  };
  result.isCarveOutFitted = needs.carveOutBytes && blockBytes > 0 &&
                            gpu.sharedPerSm / blockBytes > result.blocksPerSm &&
                            std::ranges::any_of(kResources, tiesOtherwise);
  result.percent = 100.0 * result.blocksPerSm * result.warpsPerBlock / gpu.warpsPerSm;
  return result;
}

}  // namespace warpline
