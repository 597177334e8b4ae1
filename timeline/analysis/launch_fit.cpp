#include "timeline/analysis/launch_fit.h"

#include <fmt/core.h>

#include "occupancy/what_if.h"
#include "timeline/model/text.h"
#include "timeline/model/units.h"

namespace warpline {
namespace {

std::string listed(std::vector<std::string> words) {
  if (words.size() < 2) return joined(words, "");
  const std::string last = words.back();
  words.pop_back();
  return joined(words, ", ") + " and " + last;
}

std::string capitalized(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

std::string describeChange(const NextBlock& next) {
  std::vector<std::string> changes;
  if (next.threads) changes.push_back(formatCount(*next.threads, "thread"));
  if (next.registers) changes.push_back(formatCount(*next.registers, "register"));
  if (next.largerCarveOut) changes.emplace_back("a larger carve-out");
  if (next.sharedBytes) changes.push_back(formatCount(*next.sharedBytes, "shared byte"));
  if (next.barriers) changes.push_back(formatCount(*next.barriers, "barrier"));
  return fmt::format("{} would allow {} ({}).", capitalized(listed(changes)), next.result.blocksPerSm,
                     formatPercent(next.result.percent));
}

}  // namespace

std::optional<GpuLimits> limitsOf(const Gpu& gpu, std::optional<ComputeCapability> assumed) {
  if (gpu.isForeign != 0) return std::nullopt;
  std::optional<GpuLimits> limits = limitsOf(ComputeCapability{gpu.major, gpu.minor});
  if (!limits && assumed) limits = limitsOf(*assumed);
  if (!limits) return std::nullopt;
  const auto prefer = [](int& limit, std::int32_t recorded) {
    constexpr std::int32_t kAbsurd = 1 << 24;
    if (recorded > 0 && recorded < kAbsurd) limit = recorded;
  };
  prefer(limits->warpsPerSm, gpu.warpsPerSm);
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

std::string explainOccupancy(const GpuLimits& gpu, const BlockNeeds& needs) {
  const Occupancy occupancy = computeOccupancy(gpu, needs);
  const std::string blocks = formatCount(occupancy.blocksPerSm, "block");
  if (occupancy.isFull()) return fmt::format("{} per SM fill all its {} warp slots.", blocks, gpu.warpsPerSm);
  if (occupancy.isLimitedBy(Resource::Blocks)) {
    const int best = bestBlockSize(gpu, needs);
    const double percent = computeOccupancy(gpu, withKnob(needs, Knob::Threads, best)).percent;
    const std::string advice = fmt::format(" Blocks of {} threads would reach {}.", best, formatPercent(percent));
    return fmt::format("An SM holds at most {}.{}", blocks, percent > occupancy.percent ? advice : "");
  }
  const std::vector<std::string> limiters = limiterLabels({occupancy, std::nullopt});
  const bool isSingular = limiters.size() == 1 && occupancy.isLimitedBy(Resource::SharedMemory);
  std::string text =
      occupancy.blocksPerSm == 0
          ? fmt::format("This launch cannot run: a block asks too much of the {}.", listed(limiters))
          : fmt::format("{} {} {} per SM.", capitalized(listed(limiters)), isSingular ? "allows" : "allow", blocks);
  if (const std::optional<NextBlock> next = nearestChange(gpu, needs)) text += " " + describeChange(*next);
  return text;
}

std::string explainWaves(const Waves& waves, const GridNeeds& grid) {
  if (waves.count < 1) {
    const std::string idle = fmt::format(" and leaves {} of {} SMs idle", waves.idleSms, grid.smCount);
    return fmt::format("The grid of {} allows only {}{}.", formatCount(grid.blocks, "block"),
                       formatPercent(waves.gridPercent.value_or(0)), waves.idleSms > 0 ? idle : "");
  }
  std::vector<std::string> sentences;
  if (waves.limitedByClusters) {
    sentences.push_back(fmt::format("Only {} fit at once, which allows {}.",
                                    formatCount(grid.maxActiveClusters, "cluster"),
                                    formatPercent(waves.gridPercent.value_or(0))));
  }
  constexpr double kNotableTailPercent = 20;
  if (waves.tailTimePercent >= kNotableTailPercent) {
    sentences.push_back(fmt::format("The last wave has {} of {} blocks, yet takes up to {} of the time.",
                                    formatCount(waves.tailBlocks), formatCount(waves.blocksPerWave),
                                    formatPercent(waves.tailTimePercent)));
  }
  return joined(sentences, " ");
}

}  // namespace warpline
