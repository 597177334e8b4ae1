#include "timeline/analysis/findings/rules.h"

#include <fmt/core.h>

#include "occupancy/what_if.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/range_families.h"
#include "timeline/table/launch_fit.h"

namespace warpline {
namespace {

using Observations = std::vector<Observation>;

std::string nameOf(const Trace& trace, EventId event) { return oneLine(trace.shortName(trace.nameOf(event)), 60); }
Duration scaled(Duration time, double factor) { return {std::llround(time.real() * factor)}; }

Observations pageableCopy(const RuleInput& in) {
  const Cost& copies = in.profile.pageableCopies;
  if (copies.count == 0) return {};
  return {{fmt::format("No kernel ran for {} during {} to or from pageable memory.", formatDuration(copies.total),
                       formatCount(copies.count, "transfer")),
           copies.total, copies}};
}

Observations frequentSync(const RuleInput& in) {
  constexpr std::int64_t kFewestWaits = 10;
  const Cost& waits = in.profile.waits;
  if (waits.count < kFewestWaits) return {};
  return {{fmt::format("The GPU was idle after {}, for {} in all, in calls such as {}.",
                       formatCount(waits.count, "synchronization"), formatDuration(waits.total),
                       nameOf(in.trace, waits.example)),
           waits.total, waits}};
}

Observations shortKernels(const RuleInput& in) {
  constexpr std::int64_t kFewestKernels = 100;
  const Cost& gaps = in.profile.launchBound;
  if (gaps.count < kFewestKernels) return {};
  return {{fmt::format("{} of up to {} each came after a pause, of {} on average.", formatCount(gaps.count, "kernel"),
                       formatDuration(kShortKernel), formatDuration(gaps.total / gaps.count)),
           gaps.total, gaps}};
}

Observations allocationInLoop(const RuleInput& in) {
  constexpr std::int64_t kFewestGaps = 5;
  const Cost& calls = in.profile.allocations;
  if (calls.count < kFewestGaps) return {};
  return {{fmt::format("The GPU waited {}, for {} in all, on calls such as {}.", formatCount(calls.count, "time"),
                       formatDuration(calls.total), nameOf(in.trace, calls.example)),
           calls.total, calls}};
}

Observations slowSetUp(const RuleInput& in) {
  const Cost& calls = in.profile.setUp;
  if (calls.longest.length() < kOneOff) return {};
  return {{fmt::format("The GPU waited {} on loading code and on single slow calls, the longest {} in {}.",
                       formatDuration(calls.total), formatDuration(calls.longest.length()),
                       nameOf(in.trace, calls.example)),
           calls.total, calls}};
}

Observations hostBound(const RuleInput& in) {
  std::map<std::string_view, Cost> families;
  Duration total;
  for (const auto& [name, cost] : in.profile.host) {
    families[RangeFamilies::of(in.trace).title(name)].add(cost);
    total += cost.total;
  }
  if (families.empty()) return {};
  const auto& [name, most] =
      *std::ranges::max_element(families, {}, [](const auto& entry) { return entry.second.total; });
  std::string message =
      fmt::format("The GPU waited {} while the launching thread did other things", formatDuration(total));
  if (!name.empty())
    message +=
        fmt::format(", {} of it in “{}”", formatPercent(std::round(percentOf(most.total, total))), oneLine(name, 60));
  if (in.profile.hostInWarmUp * 2 > total)
    message += ". Most of that is warm-up, which the scope “without warm-up” leaves out";
  return {{message + ".", total, most}};
}

/// What fixing one launch configuration would save of the time in which it ran alone.
struct Saving {
  double share = 0;
  std::string why;
};

/// Adds the configurations up for each kernel, and describes the costliest one.
template <typename Estimate>
Observations byKernel(const RuleInput& in, Estimate estimate) {
  // Even an empty kernel takes about this long, whatever its grid.
  constexpr Duration kFixedCost = kMicrosecond * 3;
  std::map<NameId, std::pair<Duration, Observation>> kernels;
  for (std::size_t i = 0; i < in.profile.alone.size(); ++i) {
    const Cost& alone = in.profile.alone[i];
    const Launch& launch = in.trace.launches()[i];
    const Duration time = alone.total - kFixedCost * alone.count;
    if (time.ns <= 0 || in.trace.traitsOf(launch.name).isCommunication) continue;
    const std::optional<Saving> saving = estimate(launch);
    if (!saving) continue;
    auto& [costliest, observation] = kernels[launch.name];
    const Duration cost = scaled(time, saving->share);
    observation.cost += cost;
    if (cost < costliest) continue;
    costliest = cost;
    observation = {nameOf(in.trace, alone.example) + " " + saving->why, observation.cost, alone,
                   std::string(in.trace.shortName(launch.name))};
  }
  Observations found;
  for (auto& entry : kernels) found.push_back(std::move(entry.second.second));
  return found;
}

Observations smallGrid(const RuleInput& in) {
  return byKernel(in, [&](const Launch& launch) -> std::optional<Saving> {
    const GridNeeds grid = gridNeedsOf(in.trace, launch);
    if (grid.blocks == 0 || grid.blocks >= grid.smCount) return std::nullopt;
    // A tuned kernel that leaves a few SMs out has rounded its tiles.
    if (in.trace.traitsOf(launch.name).isLibraryKernel && 4 * grid.blocks > 3 * std::int64_t{grid.smCount})
      return std::nullopt;
    return Saving{1 - static_cast<double>(grid.blocks) / grid.smCount,
                  fmt::format("has {} for {} SMs. Only the time in which it ran alone is counted.",
                              formatCount(grid.blocks, "block"), grid.smCount)};
  });
}

Observations waveTail(const RuleInput& in) {
  constexpr double kLeastUnfilled = 0.25;
  return byKernel(in, [&](const Launch& launch) -> std::optional<Saving> {
    const std::optional<LaunchFit> fit = fitOf(in.trace, launch, in.assumedGpu);
    if (!fit || !fit->waves || fit->waves->count <= 1) return std::nullopt;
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

Observations exposedCommunication(const RuleInput& in) {
  const Duration exposed = in.profile.wall.communication;
  // Without any compute, as in a benchmark of the network, there is nothing to hide it behind.
  if (in.profile.communication.example == EventId::None || in.profile.wall.compute.ns == 0) return {};
  return {{fmt::format("For {} only communication ran, such as {}.", formatDuration(exposed),
                       nameOf(in.trace, in.profile.communication.example)),
           exposed, in.profile.communication}};
}

Observations opaqueGraphs(const RuleInput& in) {
  const Cost& graphs = in.profile.graphs;
  if (graphs.count == 0) return {};
  return {{fmt::format("The kernels of {}, which took {}, are not in the trace.",
                       formatCount(graphs.count, "graph launch"), formatDuration(graphs.total)),
           {},
           graphs}};
}

constexpr auto kRules = std::to_array<Rule>({
    {"pageable_copy", pageableCopy,
     "Use pinned memory (cudaMallocHost, pin_memory=True) and copy on another stream, so that copies overlap with "
     "kernels."},
    {"frequent_sync", frequentSync,
     "Wait less often: keep results on the GPU, and read them (.item(), .cpu()) after the next work is queued."},
    {"short_kernels", shortKernels,
     "Launching is the limit here: fuse kernels (torch.compile), or replay them as a CUDA graph."},
    {"allocation_in_loop", allocationInLoop,
     "Allocate once and reuse the memory, or take it from a pool (cudaMallocAsync)."},
    {"slow_set_up", slowSetUp,
     "This is usually paid once, as libraries start: warm up before measuring, or leave it out of the scope."},
    {"host_bound", hostBound,
     "Make that host work faster, keep results that it asks for again, or move it to another thread while the GPU has "
     "work queued."},
    {"small_grid", smallGrid,
     "Split the work into more blocks, batch several launches into one, or run other work on another stream."},
    {"wave_tail", waveTail, "Size the grid to whole waves, or use smaller blocks so that the last wave matters less."},
    {"occupancy_cliff", occupancyCliff,
     "Try to shed that much (__launch_bounds__, -maxrregcount), and measure: spills can cost more than the block "
     "gains."},
    {"exposed_communication", exposedCommunication,
     "Overlap it with computation or send less; it includes waiting for the slowest rank, so compare the ranks too."},
    {"opaque_graphs", opaqueGraphs, "Record with warpline record, or with nsys --cuda-graph-trace=node, to see them.",
     true},
});

}  // namespace

std::span<const Rule> findingRules() { return kRules; }

}  // namespace warpline
