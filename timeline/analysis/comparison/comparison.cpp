#include "timeline/analysis/comparison/comparison.h"

#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/analysis/steps/step_work.h"
#include "timeline/query/range_families.h"

namespace warpline {
namespace {

using Kernels = std::map<SharedName, KernelInRun>;

/// The steps after the warm-up, and the ranges of their name that other threads have at their depth.
std::vector<Step> steadyStepsOfAllThreads(const Trace& trace, const Steps& steps) {
  if (steps.name.empty()) return {steps.steady().begin(), steps.steady().end()};
  const LaneList own = trace.lanesOf(steps.row);
  std::uint32_t depth = 0;
  while (own[depth].offset() != trace.laneOf(steps.all[0].range).offset()) ++depth;
  const std::size_t warmUp = steps.all.size() - steps.steady().size();
  const RangeFamilies& families = RangeFamilies::of(trace);
  std::vector<Step> all;
  for (const Row& row : trace.rows()) {
    if (row.kind != RowKind::Ranges || row.lanes.size() <= depth) continue;
    const Lane lane = trace.storedLanes()[row.lanes.first + depth];
    for (std::size_t i = 0, seen = 0; i < lane.size(); ++i) {
      const auto at = static_cast<std::uint32_t>(i);
      if (families.title(lane.name(at)) == steps.name && seen++ >= warmUp)
        all.push_back({lane.span(at), lane.eventAt(at)});
    }
  }
  return all;
}

void creditSteps(Run& run, Kernels& kernels, const Job& job) {
  const TraceSet& traces = *run.request.traces;
  for (const ScopedEvents& events : resolveScope(traces, run.request.scope, job)) {
    const Steps steps =
        traces.side(events.id()) == run.request.scope.side ? findSteps(events.trace(), events.id(), job) : Steps();
    if (steps.all.empty()) continue;
    const TimeRange time = traces.clock(events.id()).toLocal(run.request.scope.time);
    StepWork work(events.trace());
    std::vector<Duration> byName(events.trace().nameCount());
    for (const Step& step : steadyStepsOfAllThreads(events.trace(), steps)) {
      job.throwIfCanceled();
      if (!time.contains(step.span.start)) continue;
      bool hasKernels = false;
      work.forEachKernel(step, [&](const Event& kernel) {
        hasKernels = true;
        if (events.admits(kernel.id)) byName[indexOf(kernel.name)] += kernel.duration;
      });
      run.steps += hasKernels ? 1 : 0;
      if (hasKernels) run.timeInSteps += step.span.length();
    }
    for (const KernelRecord& record : events.trace().kernels()) {
      run.kernelTimeInSteps += byName[indexOf(record.name)];
      if (const auto kernel = kernels.find(traces.shared(events.id(), record.name)); kernel != kernels.end())
        kernel->second.timeInSteps += byName[indexOf(record.name)];
    }
  }
}

Kernels measure(Run& run, const Job& job) {
  Kernels kernels;
  for (KernelRow& row : kernelRowsWithConfigurations(run.request, job)) {
    KernelInRun& kernel = kernels[row.name];
    if (row.launch != nullptr) {
      kernel.spread += row.durations.deviation * row.durations.deviation * static_cast<double>(row.durations.count - 1);
      continue;
    }
    run.kernelTime = addSaturating(run.kernelTime, row.durations.total);
    kernel.figures = std::move(row);
  }
  for (auto& [name, kernel] : kernels)
    kernel.spread =
        std::sqrt(kernel.spread / static_cast<double>(std::max<std::int64_t>(kernel.figures.durations.count - 1, 1)));
  creditSteps(run, kernels, job);
  return kernels;
}

/// By full name, and what is left by short name, the heaviest with the heaviest.
std::vector<KernelChange> match(const TraceSet& traces, const Kernels& before, Kernels after) {
  std::vector<KernelChange> changes;
  std::map<std::string_view, std::array<std::vector<KernelInRun>, 2>> unmatched;
  for (const auto& [name, kernel] : before) {
    if (auto same = after.extract(name)) {
      changes.push_back({kernel, std::move(same.mapped())});
    } else {
      unmatched[traces.shortName(name)][0].push_back(kernel);
    }
  }
  for (auto& [name, kernel] : after) unmatched[traces.shortName(name)][1].push_back(std::move(kernel));
  for (auto& [name, sides] : unmatched) {
    for (std::vector<KernelInRun>& side : sides)
      std::ranges::stable_sort(side, std::greater<>(),
                               [](const KernelInRun& kernel) { return kernel.figures.durations.total; });
    for (std::size_t i = 0; i < std::max(sides[0].size(), sides[1].size()); ++i) {
      const auto at = [i](const std::vector<KernelInRun>& side) {
        return i < side.size() ? std::optional(side[i]) : std::nullopt;
      };
      changes.push_back({at(sides[0]), at(sides[1])});
    }
  }
  return changes;
}

/// Launches of one configuration may still do very different work, so a wide spread alone excuses no large change.
bool isNoise(const KernelInRun& before, const KernelInRun& after, double relativeChange) {
  const DurationSummary& old = before.figures.durations;
  const DurationSummary& now = after.figures.durations;
  const double change = std::abs(relativeChange) * old.mean();
  const double standardError = std::sqrt(before.spread * before.spread / static_cast<double>(old.count) +
                                         after.spread * after.spread / static_cast<double>(now.count));
  // A single launch has no spread, yet the GPU's timer ticks only every 32 ns, and its clock varies between runs.
  const double leastSpread = std::max(64.0, old.mean() / 100);
  return change <= std::max({before.spread, after.spread, leastSpread}) &&
         (std::abs(relativeChange) <= 0.1 || change <= 2 * standardError);
}

void setVerdict(KernelChange& kernel, const Comparison& runs) {
  const auto amountOf = [&](const std::optional<KernelInRun>& side, const Run& run) {
    if (!side) return 0.0;
    return runs.differInLength() ? side->timeInSteps.real() / static_cast<double>(run.steps)
                                 : side->figures.durations.total.real();
  };
  const double old = amountOf(kernel.before, runs.before);
  kernel.change = amountOf(kernel.after, runs.after) - old;
  kernel.target = (kernel.after ? kernel.after : kernel.before)->figures.target;
  if (!kernel.before || !kernel.after) {
    kernel.verdict = kernel.after ? Verdict::New : Verdict::Gone;
    return;
  }
  // One that ran outside the steps only has its totals to go by.
  const bool isOutside = old == 0 && kernel.change == 0;
  const double base = isOutside ? kernel.before->figures.durations.total.real() : old;
  const double change = isOutside ? kernel.after->figures.durations.total.real() - base : kernel.change;
  if (base > 0) kernel.changePercent = 100 * change / base;
  if (change != 0) kernel.verdict = change > 0 ? Verdict::Slower : Verdict::Faster;
  if (change != 0 && base > 0 && isNoise(*kernel.before, *kernel.after, change / base)) kernel.verdict = Verdict::Noise;
}

Run runOf(ReportRequest request, Side side, WarmUp warmUp, const Job& job) {
  // A range or a row of one run is none of the other's.
  Scope& scope = request.scope;
  if (scope.range) scope.rangeName = request.traces->fullName(request.traces->nameOf(*scope.range));
  scope.range.reset();
  scope.rows.clear();
  scope.side = side;
  if (warmUp == WarmUp::LeftOut) scope.time = withoutWarmUp(request, job);
  return {std::move(request)};
}

}  // namespace

double Comparison::growthPercent() const {
  const double change = kernelTimeOf(after) - kernelTimeOf(before);
  if (change == 0) return 0;
  return kernelTimeOf(before) == 0 ? std::numeric_limits<double>::infinity() : 100 * change / kernelTimeOf(before);
}

Comparison compareRuns(const ReportRequest& request, WarmUp warmUp, const Job& job) {
  Comparison runs{runOf(request, Side::Before, warmUp, job), runOf(request, Side::After, warmUp, job)};
  const Kernels before = measure(runs.before, job);
  runs.kernels = match(*request.traces, before, measure(runs.after, job));
  // Steps that hold none of the scope's kernels, or few, say nothing about it.
  for (Run* run : {&runs.before, &runs.after}) {
    if (run->kernelTimeInSteps * 10 < run->kernelTime || run->kernelTimeInSteps.ns == 0) run->steps = 0;
  }
  for (KernelChange& kernel : runs.kernels) setVerdict(kernel, runs);
  std::ranges::stable_sort(runs.kernels, std::greater<>(),
                           [](const KernelChange& kernel) { return std::abs(kernel.change); });
  return runs;
}

IdleChange compareIdle(const Comparison& runs, const Job& job) {
  const auto idleOf = [&](const Run& run) {
    ReportRequest request = run.request;
    const Steps steps = runs.haveSteps() ? findSteps(request, job) : Steps();
    double count = 1;
    if (!steps.all.empty()) {
      const ClockMap& clock = request.traces->clock(steps.trace);
      TimeRange& time = request.scope.time;
      time = time.clippedTo(clock.toShared({steps.steady().front().span.start, steps.all.back().span.end}));
      count = std::max(1.0, static_cast<double>(std::ranges::count_if(steps.steady(), [&](const Step& step) {
                         return time.contains(clock.toShared(step.span.start));
                       })));
    }
    std::array<double, kIdleCauses.size()> times{};
    const GpuProfiles gpus = profileGpus(request, job);
    // As with kernel time, a step is that of one GPU.
    if (!steps.all.empty()) count *= static_cast<double>(gpus->size());
    for (const GpuProfile& gpu : *gpus) {
      for (std::size_t cause = 0; cause < times.size(); ++cause)
        times.at(cause) += gpu.idle.times.at(cause).real() / count;
    }
    return times;
  };
  return {idleOf(runs.before), idleOf(runs.after)};
}

}  // namespace warpline
