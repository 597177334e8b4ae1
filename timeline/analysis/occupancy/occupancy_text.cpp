#include "timeline/analysis/occupancy/occupancy_text.h"

#include <fmt/core.h>

#include "occupancy/what_if.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/launch_fit.h"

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
  return fmt::format("{} would allow {} ({}){}.", capitalized(listed(changes)), next.result.blocksPerSm,
                     formatPercent(next.result.percent),
                     next.registers ? ", but spills may cost more than that gains" : "");
}

std::string tailSentence(const Waves& waves) {
  return fmt::format("The last wave has {} of {} blocks and takes up to {} of the time.", formatCount(waves.tailBlocks),
                     formatCount(waves.blocksPerWave), formatPercent(waves.tailTimePercent));
}

}  // namespace

std::string explainOccupancy(const GpuLimits& gpu, const BlockNeeds& needs, Suggestions suggestions) {
  const bool suggests = suggestions != Suggestions::LeftOut;
  const Occupancy occupancy = computeOccupancy(gpu, needs);
  const std::string blocks = formatCount(occupancy.blocksPerSm, "block");
  if (occupancy.isFull()) return fmt::format("{} per SM fill all its {} warp slots.", blocks, gpu.warpsPerSm);
  if (occupancy.isLimitedBy(Resource::Blocks)) {
    const int best = bestBlockSize(gpu, needs);
    const double percent = computeOccupancy(gpu, withKnob(needs, Knob::Threads, best)).percent;
    const std::string advice = fmt::format(" Blocks of {} threads would reach {}.", best, formatPercent(percent));
    return fmt::format("An SM holds at most {}.{}", blocks, suggests && percent > occupancy.percent ? advice : "");
  }
  const std::vector<std::string> limiters = limiterLabels({occupancy, std::nullopt});
  const bool isSingular = limiters.size() == 1 && occupancy.isLimitedBy(Resource::SharedMemory);
  std::string text =
      occupancy.blocksPerSm == 0
          ? fmt::format("This launch cannot run: a block asks too much of the {}.", listed(limiters))
          : fmt::format("{} {} {} per SM.", capitalized(listed(limiters)), isSingular ? "allows" : "allow", blocks);
  const std::optional<NextBlock> next = nearestChange(gpu, needs);
  if (!next || !suggests) return text;
  if (next->registers && suggestions == Suggestions::ForSpillingKernel)
    return text + " It already uses local memory, and would spill more with fewer registers.";
  return text + " " + describeChange(*next);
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
    sentences.push_back(tailSentence(waves));
  }
  return joined(sentences, " ");
}

std::string describeTail(const Occupancy& occupancy, const GridNeeds& grid) {
  const std::optional<Waves> waves = computeWaves(occupancy, grid);
  if (!waves) return occupancy.blocksPerSm == 0 ? "" : "Give the grid's blocks and the SMs to see the waves.";
  std::string text = waves->tailBlocks == 0 ? "Every wave is full."
                                            : tailSentence(*waves) + " On average, waves are " +
                                                  formatPercent(waves->fillPercent) + " full.";
  if (grid.blocksPerCluster > 1 && grid.maxActiveClusters == 0)
    text += " Only the driver knows how many clusters fit at once, so this is the best case.";
  if (grid.blocksPerCluster > 8) text += " Clusters of more than 8 blocks are not portable.";
  return text;
}

}  // namespace warpline
