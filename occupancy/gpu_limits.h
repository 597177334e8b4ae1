#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warpline {

struct ComputeCapability {
  int major = 0;
  int minor = 0;

  friend auto operator<=>(const ComputeCapability&, const ComputeCapability&) = default;
};

/// What one multiprocessor (SM) offers the blocks that run on it. Sizes are bytes.
struct GpuLimits {
  ComputeCapability capability;
  std::string_view examples;
  int warpsPerSm = 0;
  int blocksPerSm = 0;
  int registersPerSm = 0;
  int registersPerBlock = 0;
  int registersPerThread = 0;
  int registerPartitions = 0;
  int sharedPerSm = 0;
  /// The most that one block may ask for, having opted in.
  int sharedPerBlock = 0;
  /// Taken by the driver for every block, even one that asks for none.
  int sharedReserved = 0;
  int sharedUnit = 0;
  /// 0 where barriers set no limit.
  int barriersPerSm = 0;
  /// Sizes in KiB that the SM's shared memory can be set to, rising; empty where it is fixed.
  std::span<const int> carveOutSteps;
};

inline constexpr int kWarpSize = 32;
inline constexpr int kMaxThreadsPerBlock = 1024;
inline constexpr int kMaxStaticShared = 48 * 1024;
inline constexpr int kMaxBarriersPerBlock = 16;

/// Every known capability, oldest first.
[[nodiscard]] std::span<const GpuLimits> knownGpus();
[[nodiscard]] std::optional<GpuLimits> limitsOf(ComputeCapability capability);

/// Reads "9.0", "9", "90" and "sm_90".
[[nodiscard]] std::optional<ComputeCapability> parseCapability(std::string_view text);
[[nodiscard]] std::string toString(ComputeCapability capability);

}  // namespace warpline
