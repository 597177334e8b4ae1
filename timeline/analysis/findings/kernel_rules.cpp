#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "occupancy/what_if.h"
#include "timeline/analysis/findings/rules.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/counter_fields.h"
#include "timeline/table/launch_fit.h"

namespace warpline {
namespace {

/// What fixing one launch configuration would save of the time in which it ran alone.
struct Saving {
  double share = 0;
  std::string why;
  std::optional<Advice> advice;
};

/// Adds the configurations up for each kernel, and describes the costliest one.
template <typename Estimate>
Observations byKernel(const RuleInput& in, Estimate estimate) {
  // Even an empty kernel takes about this long, whatever its grid.
  constexpr Duration kFixedCost = kMicrosecond * 3;
  std::map<NameId, std::pair<Duration, Observation>> kernels;
  std::map<std::string_view, Duration> running;
  for (std::size_t i = 0; i < in.profile.alone.size(); ++i) {
    const Cost& alone = in.profile.alone[i];
    const Launch& launch = in.trace.launches()[i];
    running[in.trace.shortName(launch.name)] += in.profile.running[i];
    const Duration time = alone.total - kFixedCost * alone.count;
    if (time.ns <= 0 || in.trace.traitsOf(launch.name).isCommunication()) continue;
    const std::optional<Saving> saving = estimate(launch);
    if (!saving) continue;
    auto& [costliest, observation] = kernels[launch.name];
    const Duration cost{std::llround(time.real() * saving->share)};
    observation.cost += cost;
    if (cost < costliest) continue;
    costliest = cost;
    observation = {nameInMessage(in.trace, alone.example) + " " + saving->why, observation.cost, alone,
                   std::string(in.trace.shortName(launch.name)), saving->advice};
  }
  Observations found;
  for (auto& entry : kernels) {
    Observation& seen = found.emplace_back(std::move(entry.second.second));
    seen.changes = {{ChangeKind::Kernel, seen.subject, 1 - percentOf(seen.cost, running[seen.subject]) / 100}};
  }
  return found;
}

Observations smallGrid(const RuleInput& in) {
  static constexpr Advice kForLibrary{
      "A library or compiler chose this grid for a small problem. Give it a larger one, such as a larger batch, or run "
      "other work beside it."};
  return byKernel(in, [&](const Launch& launch) -> std::optional<Saving> {
    const GridNeeds grid = gridNeedsOf(in.trace, launch);
    if (grid.blocks == 0 || grid.blocks >= grid.smCount) return std::nullopt;
    // A tuned kernel that leaves a few SMs out has rounded its tiles.
    const bool isLibrary = in.trace.traitsOf(launch.name).isLibraryKernel;
    if (isLibrary && 4 * grid.blocks > 3 * std::int64_t{grid.smCount}) return std::nullopt;
    return Saving{1 - static_cast<double>(grid.blocks) / grid.smCount,
                  fmt::format("has {} for {} SMs. Only the time in which it ran alone is counted.",
                              formatCount(grid.blocks, "block"), grid.smCount),
                  isLibrary ? std::optional(kForLibrary) : std::nullopt};
  });
}

Observations waveTail(const RuleInput& in) {
  constexpr double kLeastUnfilled = 0.25;
  return byKernel(in, [&](const Launch& launch) -> std::optional<Saving> {
    const std::optional<LaunchFit> fit = fitOf(in.trace, launch, in.assumedGpu);
    if (!fit || !fit->waves || fit->waves->count <= 1 || in.trace.traitsOf(launch.name).isLibraryKernel)
      return std::nullopt;
    const Waves& waves = *fit->waves;
    const double unfilled = 1 - waves.fillPercent / 100;
    if (unfilled < kLeastUnfilled) return std::nullopt;
    return Saving{unfilled, fmt::format("takes {} waves: the last has {} of {} blocks.", formatNumber(waves.count),
                                        formatCount(waves.tailBlocks), formatCount(waves.blocksPerWave))};
  });
}

Observations occupancyCliff(const RuleInput& in) {
  constexpr int kFewRegisters = 4;
  constexpr int kFewBytes = 1024;
  constexpr double kHighPercent = 50;
  return byKernel(in, [&](const Launch& launch) -> std::optional<Saving> {
    const std::optional<LaunchFit> fit = fitOf(in.trace, launch, in.assumedGpu);
    // With one wave or less, all blocks are resident as it is.
    if (!fit || !fit->waves || fit->waves->count <= 1 || fit->occupancy.percent > kHighPercent ||
        in.trace.traitsOf(launch.name).isLibraryKernel)
      return std::nullopt;
    const std::optional<NextBlock> next =
        nearestChange(*limitsOf(in.trace.gpus()[indexOf(launch.gpu)], in.assumedGpu), *blockNeedsOf(launch));
    if (!next || next->threads || next->barriers || next->largerCarveOut) return std::nullopt;
    const int registers = launch.registers - next->registers.value_or(launch.registers);
    const int bytes = launch.sharedBytes - next->sharedBytes.value_or(launch.sharedBytes);
    if (registers > kFewRegisters || bytes > kFewBytes) return std::nullopt;
    std::vector<std::string> excess;
    if (registers > 0) excess.push_back(formatCount(registers, "register"));
    if (bytes > 0) excess.push_back(formatCount(bytes, "shared byte"));
    return Saving{1 - static_cast<double>(fit->occupancy.blocksPerSm) / next->result.blocksPerSm,
                  fmt::format("is {} from fitting {} blocks on an SM, not {}.", joined(excess, " and "),
                              next->result.blocksPerSm, fit->occupancy.blocksPerSm)};
  });
}

Observations partialWarps(const RuleInput& in) {
  return byKernel(in, [&](const Launch& launch) -> std::optional<Saving> {
    const std::int64_t warp = std::max(in.trace.gpus()[indexOf(launch.gpu)].warpSize, kWarpSize);
    const std::int64_t threads = launch.block.volume();
    // With less than a warp's work in all, there is nothing to regroup.
    const bool isTiny = launch.grid.volume() < warp && launch.grid.volume() * std::min(threads, warp) < warp;
    if (threads % warp == 0 || threads > kMaxThreadsPerBlock || isTiny ||
        in.trace.traitsOf(launch.name).isLibraryKernel)
      return std::nullopt;
    const std::int64_t lanes = (threads / warp + 1) * warp;
    return Saving{1 - static_cast<double>(threads) / static_cast<double>(lanes),
                  fmt::format("has blocks of {}, which leave {} of their warps' {} lanes unused.",
                              formatCount(threads, "thread"), lanes - threads, lanes)};
  });
}

/// One cause that counters can show.
template <SlowCause Cause>
Observations measuredCause(const RuleInput& in) {
  const MeasuredKernels& measured = MeasuredKernels::of(*in.request.traces);
  if (measured.all().empty()) return {};
  return byKernel(in, [&](const Launch& launch) -> std::optional<Saving> {
    const MeasuredKernel* own =
        measured.find(in.profile.gpu.trace, static_cast<std::uint32_t>(&launch - in.trace.launches().data()));
    if (own == nullptr || in.trace.traitsOf(launch.name).isLibraryKernel) return std::nullopt;
    for (const KernelVerdict::Reason& reason : judge(*own, in.trace, launch, in.assumedGpu).verdict.reasons) {
      if (reason.cause == Cause && reason.factor)
        return Saving{1 - *reason.factor,
                      fmt::format("could be up to {}: {}.", describeSpeedup(*reason.factor), reason.evidence)};
    }
    return std::nullopt;
  });
}

template <SlowCause Cause>
Rule measuredRule() {
  return {kSlowCauses.at(indexOf(Cause)).key, measuredCause<Cause>, {kSlowCauses.at(indexOf(Cause)).advice}};
}

Observations opaqueGraphs(const RuleInput& in) {
  const Cost& graphs = in.profile.graphs;
  if (graphs.count == 0) return {};
  return {{fmt::format("The kernels of {}, which took {}, are not in the trace.",
                       formatCount(graphs.count, "graph launch"), formatDuration(graphs.total)),
           {},
           graphs}};
}

}  // namespace

std::vector<Rule> kernelRules() {
  return {
      {"small_grid",
       smallGrid,
       {"Split the work into more blocks, batch several launches into one, or run other work on another stream."}},
      {"wave_tail",
       waveTail,
       {"Size the grid to whole waves, or use smaller blocks so that the last wave matters less."}},
      {"occupancy_cliff",
       occupancyCliff,
       {"Try to shed that much (__launch_bounds__, -maxrregcount), and measure: registers that spill to local memory "
        "can cost far more than the block gains."}},
      {"partial_warps", partialWarps, {"Make the threads of a block a multiple of the warp size, such as 128 or 256."}},
      measuredRule<SlowCause::Uncoalesced>(),
      measuredRule<SlowCause::BankConflicts>(),
      measuredRule<SlowCause::Divergence>(),
      measuredRule<SlowCause::Imbalance>(),
      measuredRule<SlowCause::LocalMemory>(),
      {"opaque_graphs",
       opaqueGraphs,
       {"To see them, use warpline record without --graphs whole, or nsys --cuda-graph-trace=node."},
       true},
  };
}

}  // namespace warpline
