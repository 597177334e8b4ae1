#include "timeline/table/launch_fit.h"

namespace warpline {

std::optional<GpuLimits> limitsOf(const Gpu& gpu, std::optional<ComputeCapability> assumed) {
  if (gpu.isForeign != 0) return std::nullopt;
  std::optional<GpuLimits> limits = limitsOf(ComputeCapability{gpu.major, gpu.minor});
  const bool isKnown = limits.has_value();
  if (!isKnown && assumed) limits = limitsOf(*assumed);
  if (!limits) return std::nullopt;
  const auto prefer = [](int& limit, std::int32_t recorded) {
    constexpr std::int32_t kAbsurd = 1 << 24;
    if (recorded > 0 && recorded < kAbsurd) limit = recorded;
  };
  // Some writers give 2,048 threads for every GPU, although the capability settles that.
  if (!isKnown) prefer(limits->warpsPerSm, gpu.warpsPerSm);
  prefer(limits->blocksPerSm, gpu.blocksPerSm);
  prefer(limits->registersPerSm, gpu.registersPerSm);
  prefer(limits->registersPerBlock, gpu.registersPerBlock);
  prefer(limits->sharedPerSm, gpu.sharedPerSm);
  prefer(limits->sharedPerBlock, gpu.sharedPerBlockOptIn);
  return limits;
}

std::optional<BlockNeeds> blockNeedsOf(const Launch& launch) {
  const std::int64_t threads = launch.block.volume();
  if (threads <= 0 || threads > kMaxThreadsPerBlock || launch.registers < 0 || launch.sharedBytes < 0)
    return std::nullopt;
  BlockNeeds needs{
      .threads = static_cast<int>(threads), .registers = launch.registers, .sharedBytes = launch.sharedBytes};
  if (launch.carveOutBytes > 0) needs.carveOutBytes = launch.carveOutBytes;
  return needs;
}

GridNeeds gridNeedsOf(const Trace& trace, const Launch& launch) {
  const int smCount = launch.partitionSms > 0 ? launch.partitionSms : trace.gpus()[indexOf(launch.gpu)].smCount;
  const auto blocksPerCluster = static_cast<int>(std::min<std::int64_t>(launch.cluster.volume(), kMaxThreadsPerBlock));
  return {launch.grid.volume(), smCount, blocksPerCluster, launch.maxActiveClusters};
}

std::optional<LaunchFit> fitOf(const Trace& trace, const Launch& launch, std::optional<ComputeCapability> assumed) {
  const std::optional<GpuLimits> limits = limitsOf(trace.gpus()[indexOf(launch.gpu)], assumed);
  const std::optional<BlockNeeds> needs = blockNeedsOf(launch);
  if (!limits || !needs) return std::nullopt;
  const Occupancy occupancy = computeOccupancy(*limits, *needs);
  return LaunchFit{occupancy, computeWaves(occupancy, gridNeedsOf(trace, launch))};
}

std::vector<std::string> limiterKeys(const Occupancy& occupancy) {
  std::vector<std::string> keys;
  for (const Resource resource : occupancy.limiters()) keys.emplace_back(infoOf(resource).key);
  return keys;
}

std::vector<std::string> limiterLabels(const LaunchFit& fit) {
  std::vector<std::string> labels;
  if (fit.waves && fit.waves->count < 1) labels.emplace_back("grid");
  if (fit.occupancy.isFull()) return labels;
  for (const Resource resource : fit.occupancy.limiters()) labels.emplace_back(infoOf(resource).label);
  return labels;
}

}  // namespace warpline
