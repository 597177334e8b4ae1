#include "timeline/analysis/comparison/kernel_swaps.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace warpline {
namespace {

/// For each step where both runs have steps, and else in all.
double launchesGained(const KernelChange& kernel, const Comparison& runs) {
  const auto countOf = [&](const std::optional<KernelInRun>& side, const Run& run) {
    if (!side) return 0.0;
    return runs.haveSteps() ? run.perStep(side->countInSteps) : static_cast<double>(side->figures.durations.count);
  };
  return countOf(kernel.after, runs.after) - countOf(kernel.before, runs.before);
}

void addToPool(std::optional<KernelInRun>& pool, const std::optional<KernelInRun>& more) {
  if (!pool || !more) {
    if (more) pool = more;
    return;
  }
  KernelRow& row = pool->figures;
  DurationSummary& durations = row.durations;
  row.waiting += more->figures.waiting;
  durations.count += more->figures.durations.count;
  durations.total = addSaturating(durations.total, more->figures.durations.total);
  durations.shortest = std::min(durations.shortest, more->figures.durations.shortest);
  durations.longest = std::max(durations.longest, more->figures.durations.longest);
  for (const auto span :
       {&KernelRow::registers, &KernelRow::sharedBytes, &KernelRow::gridBlocks, &KernelRow::occupancy})
    (row.*span).include(more->figures.*span);
  for (std::size_t phase = 0; phase < pool->timeInSteps.size(); ++phase) {
    pool->timeInSteps.at(phase) += more->timeInSteps.at(phase);
    pool->countInSteps.at(phase) += more->countInSteps.at(phase);
  }
  pool->spread = std::max(pool->spread, more->spread);
  ++pool->kernels;
}

void poolClass(Comparison& runs, KernelClass kernelClass) {
  constexpr double kLeastChange = 0.25;
  const TraceSet& traces = *runs.before.request.traces;
  const auto stays = [&](const KernelChange& kernel) {
    const NameTraits traits = traces.traitsOf((kernel.after ? kernel.after : kernel.before)->figures.name);
    return !traits.isLibraryKernel || traits.kernelClass != kernelClass ||
           std::abs(launchesGained(kernel, runs)) < kLeastChange;
  };
  std::vector<KernelChange> moved;
  std::ranges::remove_copy_if(runs.kernels, std::back_inserter(moved), stays);
  std::ranges::stable_sort(moved, {}, [&](const KernelChange& kernel) { return launchesGained(kernel, runs); });
  if (moved.empty() || launchesGained(moved.front(), runs) > 0 || launchesGained(moved.back(), runs) < 0) return;
  std::erase_if(runs.kernels, std::not_fn(stays));
  KernelChange& pool = runs.kernels.emplace_back(KernelChange{.isSwap = true});
  // Each side is named after the kernel that it has the most of, compared with the other.
  for (std::size_t i = 0; i < moved.size(); ++i) {
    addToPool(pool.before, moved[i].before);
    addToPool(pool.after, moved[moved.size() - 1 - i].after);
  }
}

}  // namespace

void poolSwappedKernels(Comparison& runs) {
  for (const KernelClass kernelClass : {KernelClass::MatrixProduct, KernelClass::Convolution, KernelClass::Attention})
    poolClass(runs, kernelClass);
}

}  // namespace warpline
