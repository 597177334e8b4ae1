#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "occupancy/gpu_limits.h"

namespace warpline {

/// What one block of a launch asks of an SM. Opting in to large shared memory is assumed.
struct BlockNeeds {
  int threads = 0;
  int registers = 0;
  int sharedBytes = 0;
  /// Traces do not record barriers; one never lowers the result.
  int barriers = 1;
  /// The kernel's preferred share of the SM's memory to use as shared memory.
  std::optional<int> carveOutPercent;
  /// The size that the driver did set. It overrides the preference if the block fits in it.
  std::optional<int> carveOutBytes;

  friend bool operator==(const BlockNeeds&, const BlockNeeds&) = default;
};

enum class Resource : std::uint8_t { Warps, Blocks, Registers, SharedMemory, Barriers };

struct ResourceInfo {
  Resource resource;
  std::string_view key;
  std::string_view label;
};

inline constexpr auto kResources = std::to_array<ResourceInfo>({
    {Resource::Warps, "warps", "warps"},
    {Resource::Blocks, "blocks", "blocks per SM"},
    {Resource::Registers, "registers", "registers"},
    {Resource::SharedMemory, "shared_memory", "shared memory"},
    {Resource::Barriers, "barriers", "barriers"},
});

[[nodiscard]] constexpr const ResourceInfo& infoOf(Resource resource) {
  return kResources.at(static_cast<std::size_t>(resource));
}

/// Theoretical occupancy of one SM. No blocks means that the launch cannot run.
struct Occupancy {
  int blocksPerSm = 0;
  int warpsPerBlock = 0;
  double percent = 0;
  int carveOutBytes = 0;
  /// The driver chose a carve-out just large enough for the blocks that other resources allow, so it is no limiter.
  bool isCarveOutFitted = false;
  std::array<std::optional<int>, kResources.size()> allowed;

  /// The blocks that this resource alone would allow; nothing where it sets no limit.
  [[nodiscard]] std::optional<int> blocksAllowedBy(Resource resource) const {
    return allowed.at(static_cast<std::size_t>(resource));
  }
  [[nodiscard]] bool isLimitedBy(Resource resource) const {
    return blocksAllowedBy(resource) == blocksPerSm && !(resource == Resource::SharedMemory && isCarveOutFitted);
  }
  [[nodiscard]] std::vector<Resource> limiters() const;
  [[nodiscard]] bool isFull() const { return percent >= 100; }
};

[[nodiscard]] Occupancy computeOccupancy(const GpuLimits& gpu, const BlockNeeds& needs);

/// What a block really takes, once rounded up to the hardware's units.
[[nodiscard]] int warpsOf(int threads);
[[nodiscard]] std::int64_t allocatedRegistersPerWarp(int registersPerThread);
[[nodiscard]] std::int64_t allocatedSharedBytes(const GpuLimits& gpu, int sharedBytes);

}  // namespace warpline
