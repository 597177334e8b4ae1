#pragma once

#include <optional>
#include <string>
#include <vector>

#include "occupancy/waves.h"
#include "timeline/model/trace.h"

namespace warpline {

/// The limits that the file records, with gaps filled from the table. For a GPU that the file does not describe, or
/// whose capability is newer than the table, those of `assumed`; never anything for another maker's GPU.
[[nodiscard]] std::optional<GpuLimits> limitsOf(const Gpu& gpu, std::optional<ComputeCapability> assumed);

/// Nothing unless the file gives the block size, registers and shared memory.
[[nodiscard]] std::optional<BlockNeeds> blockNeedsOf(const Launch& launch);
[[nodiscard]] GridNeeds gridNeedsOf(const Trace& trace, const Launch& launch);

/// How a recorded launch fits its GPU.
struct LaunchFit {
  Occupancy occupancy;
  std::optional<Waves> waves;
};

[[nodiscard]] std::optional<LaunchFit> fitOf(const Trace& trace, const Launch& launch,
                                             std::optional<ComputeCapability> assumed);

/// Every resource whose limit is the result, as programs name them.
[[nodiscard]] std::vector<std::string> limiterKeys(const Occupancy& occupancy);
/// What keeps the launch from filling the GPU, as people read it: "grid" first if it is under one wave.
[[nodiscard]] std::vector<std::string> limiterLabels(const LaunchFit& fit);

}  // namespace warpline
