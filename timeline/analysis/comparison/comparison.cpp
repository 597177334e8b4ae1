#include "timeline/analysis/comparison/comparison.h"

#include <fmt/format.h>

#include "timeline/analysis/comparison/kernel_swaps.h"
#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/analysis/steps/range_steps.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/analysis/steps/step_work.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/names/kernel_name.h"
#include "timeline/query/early_starts.h"

namespace warpline {
namespace {

using Kernels = std::map<SharedName, KernelInRun>;

/// The steps of each thread that has ranges of the steps' name at their depth, without as many as are warm-up.
std::vector<Step> stepsOfAllThreads(const Trace& trace, const Steps& steps, const Job& job) {
  if (steps.all.front().range == EventId::None) return {steps.afterWarmUp().begin(), steps.afterWarmUp().end()};
  const LaneList own = trace.lanesOf(steps.row);
  std::uint32_t depth = 0;
  while (own[depth].offset() != trace.laneOf(steps.all[0].range).offset()) ++depth;
  const std::ptrdiff_t warmUp = std::ssize(steps.all) - std::ssize(steps.afterWarmUp());
  std::vector<Step> all;
  for (const Row& row : trace.rows()) {
    if (row.kind != trace.row(steps.row).kind || row.lanes.size() <= depth) continue;
    const std::vector<Step> found = stepsIn(trace, trace.storedLanes()[row.lanes.first + depth], steps.name, job);
    all.insert(all.end(), found.begin() + std::min(warmUp, std::ssize(found)), found.end());
  }
  return all;
}

void creditSteps(Run& run, Kernels& kernels, const Job& job) {
  const TraceSet& traces = *run.request.traces;
  for (const ScopedEvents& events : resolveScope(traces, run.request.scope, job)) {
    if (traces.side(events.id()) != run.request.scope.side) continue;
    const StepsPtr steps = findSteps(traces, events.id(), run.request.scope, job);
    if (steps->all.empty()) continue;
    const ScopedEvents steady = resolveScope(traces, run.steady.scope, job)[indexOf(events.id())];
    StepWork work(events.trace());
    const EarlyStarts& early = EarlyStarts::of(events.trace(), job);
    std::vector<KernelInRun*> kernelOf(events.trace().nameCount());
    for (const KernelRecord& record : events.trace().kernels()) {
      const auto kernel = kernels.find(traces.shared(events.id(), record.name));
      if (kernel != kernels.end()) kernelOf[indexOf(record.name)] = &kernel->second;
    }
    for (const Step& step : stepsOfAllThreads(events.trace(), *steps, job)) {
      job.throwIfCanceled();
      if (!events.time().contains(step.span.start) || overlapOf(steady.interruptions(), step.span).ns > 0) continue;
      const std::size_t phase = indexOf(step.phase);
      bool hasWork = false;
      work.forEach(step, [&](const Event& event) {
        hasWork = true;
        if (!events.admits(event.id)) return;
        const double own = (event.duration - early.waitingOf(event.id)).real();
        run.kernelTimeInSteps.at(phase) += own;
        if (KernelInRun* kernel = kernelOf[indexOf(event.name)]) {
          kernel->timeInSteps.at(phase) += own;
          kernel->countInSteps.at(phase) += 1;
        }
      });
      run.stepCounts.at(phase) += hasWork ? 1 : 0;
      run.steps += hasWork ? 1 : 0;
    }
  }
  // A scope of ranges chooses kernels, and not steps.
  ReportRequest steps = run.steady;
  steps.scope.rangeName.reset();
  for (std::size_t phase = 0; phase < run.stepTime.size(); ++phase)
    run.stepTime.at(phase) = stepTimeOf(steps, job, idAt<StepPhase>(phase)).value_or(StepTime()).mean.real();
}

/// Steps match if the user or the program names them alike, or if each is its run's outermost loop.
std::string whyStepsDiffer(const Run& before, const Run& after, const Job& job) {
  const Steps& old = *before.found;
  const Steps& now = *after.found;
  if (old.all.empty() != now.all.empty())
    return fmt::format("Only the run {} has steps.", old.all.empty() ? "after" : "before");
  if (old.source == StepSource::User || (!old.name.empty() && old.name == now.name)) return {};
  for (const Run* run : {&before, &after}) {
    if (!areOutermost(*run->request.traces, *run->found, job))
      return fmt::format("The steps of the run {} are only parts of its outermost loop.",
                         run == &before ? "before" : "after");
  }
  return {};
}

/// Only the phases that both runs have count, in the mix that the run before has. Steps that hold none of the scope's
/// kernels, or few, say nothing about it.
void weighPhases(Run& before, Run& after) {
  double common = 0;
  for (std::size_t phase = 0; phase < before.stepCounts.size(); ++phase)
    common += after.stepCounts.at(phase) > 0 ? before.stepCounts.at(phase) : 0;
  for (Run* run : {&before, &after}) {
    for (std::size_t phase = 0; phase < run->weights.size(); ++phase) {
      if (before.stepCounts.at(phase) > 0 && after.stepCounts.at(phase) > 0)
        run->weights.at(phase) = before.stepCounts.at(phase) / common / run->stepCounts.at(phase);
    }
    const double inSteps = std::accumulate(run->kernelTimeInSteps.begin(), run->kernelTimeInSteps.end(), 0.0);
    if (inSteps * 10 < run->kernelTime.real() || inSteps == 0 || common == 0) run->steps = 0;
  }
}

Duration wallTimeOf(const ReportRequest& request, const Job& job) {
  TimeRange span = kNoTime;
  Duration interrupted;
  const GpuProfiles gpus = profileGpus(request, job, GapDetail::Unexplained);
  for (const GpuProfile& gpu : *gpus) {
    if (gpu.kernelSpan.empty()) continue;
    span = span.joinedWith(request.traces->clock(gpu.gpu.trace).toShared(gpu.kernelSpan));
    const ScopedEvents events = resolveScope(*request.traces, request.scope, job)[indexOf(gpu.gpu.trace)];
    interrupted = std::max(interrupted, overlapOf(events.interruptions(), gpu.kernelSpan));
  }
  return span.empty() ? Duration() : span.length() - interrupted;
}

Kernels measure(Run& run, const Job& job) {
  Kernels kernels;
  double leastPool = std::numeric_limits<double>::infinity();
  for (KernelRow& row : kernelRowsWithConfigurations(run.request, job)) {
    KernelInRun& kernel = kernels[row.name];
    if (row.launch != nullptr) {
      if (!kernel.counters && row.target.event) kernel.counters = judgedKernelOf(run.request, *row.target.event);
      if (!row.localPoolKibibytes.empty()) leastPool = std::min(leastPool, row.localPoolKibibytes.lowest);
      kernel.spread += row.durations.deviation * row.durations.deviation * static_cast<double>(row.durations.count - 1);
      continue;
    }
    run.kernelTime = addSaturating(run.kernelTime, row.ownTime());
    kernel.figures = std::move(row);
  }
  for (auto& [name, kernel] : kernels)
    kernel.spread =
        std::sqrt(kernel.spread / static_cast<double>(std::max<std::int64_t>(kernel.figures.durations.count - 1, 1)));
  for (auto& [name, kernel] : kernels) {
    if (!kernel.figures.localPoolKibibytes.empty())
      kernel.localPoolGrowth = kernel.figures.localPoolKibibytes.highest / leastPool;
  }
  return kernels;
}

/// By full name, and what is left by short name, the heaviest with the heaviest.
std::vector<KernelChange> match(const TraceSet& traces, const Kernels& before, Kernels after) {
  std::vector<KernelChange> changes;
  std::map<std::string, std::array<std::vector<KernelInRun>, 2>> unmatched;
  for (const auto& [name, kernel] : before) {
    if (auto same = after.extract(name)) {
      changes.push_back({kernel, std::move(same.mapped())});
    } else {
      unmatched[shortKernelName(traces.fullName(name))][0].push_back(kernel);
    }
  }
  for (auto& [name, kernel] : after) unmatched[shortKernelName(traces.fullName(name))][1].push_back(std::move(kernel));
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
    return runs.differInLength() ? run.perStep(side->timeInSteps) : side->figures.ownTime().real();
  };
  const double old = amountOf(kernel.before, runs.before);
  kernel.change = amountOf(kernel.after, runs.after) - old;
  // Means that are equal may differ in their last bits.
  if (std::abs(kernel.change) < 1e-3) kernel.change = 0;
  kernel.target = (kernel.after ? kernel.after : kernel.before)->figures.target;
  if (!kernel.before || !kernel.after) {
    kernel.verdict = kernel.after ? KernelTrend::New : KernelTrend::Gone;
    return;
  }
  // One that ran outside the steps only has its totals to go by.
  const bool isOutside = old == 0 && kernel.change == 0;
  const double base = isOutside ? kernel.before->figures.ownTime().real() : old;
  const double change = isOutside ? kernel.after->figures.ownTime().real() - base : kernel.change;
  if (base > 0) kernel.changePercent = 100 * change / base;
  if (change != 0) kernel.verdict = change > 0 ? KernelTrend::Slower : KernelTrend::Faster;
  if (change != 0 && base > 0 && isNoise(*kernel.before, *kernel.after, change / base))
    kernel.verdict = KernelTrend::Noise;
}

std::string_view likelyCauseOf(const KernelInRun& before, const KernelInRun& after) {
  if (before.counters && after.counters) {
    for (const KernelVerdict::Reason& reason : after.counters->verdict.reasons) {
      if (std::ranges::count(before.counters->verdict.reasons, reason.cause, &KernelVerdict::Reason::cause) == 0)
        return kSlowCauses.at(indexOf(reason.cause)).key;
    }
  }
  // CUPTI gives 0 bytes for a kernel that spills. But for more than a kilobyte or so, the driver must reserve more.
  const auto most = [](const ValueSpan& span) { return span.empty() ? 0 : span.highest; };
  const bool hasFewerRegisters = most(after.figures.registers) < most(before.figures.registers);
  const bool hasMoreBytes = most(after.figures.localBytes) > most(before.figures.localBytes) &&
                            (hasFewerRegisters || !before.figures.localBytes.empty());
  return hasMoreBytes || (hasFewerRegisters && after.localPoolGrowth > before.localPoolGrowth)
             ? kSlowCauses.at(indexOf(SlowCause::LocalMemory)).key
             : "";
}

Run runOf(ReportRequest request, Side side, const Job& job) {
  // A range or a row of one run is none of the other's.
  Scope& scope = request.scope;
  if (scope.range) scope.rangeName = request.traces->fullName(request.traces->nameOf(*scope.range));
  scope.range.reset();
  scope.group.reset();
  scope.rows.clear();
  scope.excludedRows.clear();
  scope.side = side;
  if (scope.part == RunPart::AfterWarmUp) request = narrowed(request, job);
  return {request, narrowed(request, job), findSteps(request, job)};
}

}  // namespace

double growthPercentOf(double before, double after) {
  if (std::abs(after - before) < 1e-3) return 0;
  return before == 0 ? std::numeric_limits<double>::infinity() : 100 * (after - before) / before;
}

StepPhase Comparison::slowestPhase() const {
  const auto growthOf = [this](StepPhase phase) {
    return std::pair(before.weights.at(indexOf(phase)) > 0,
                     growthPercentOf(before.stepTime.at(indexOf(phase)), after.stepTime.at(indexOf(phase))));
  };
  constexpr std::array kPhases{StepPhase::None, StepPhase::Decode, StepPhase::Prefill, StepPhase::Mixed};
  return *std::ranges::max_element(kPhases, {}, growthOf);
}

Comparison compareRuns(const ReportRequest& request, const Job& job) {
  Comparison runs{runOf(request, Side::Before, job), runOf(request, Side::After, job)};
  Kernels before = measure(runs.before, job);
  Kernels after = measure(runs.after, job);
  const Scope& scope = request.scope;
  const bool wantsWhole = scope.part == RunPart::All && scope.time == kAllTime && !scope.isOfRanges();
  if (!wantsWhole && (runs.before.found->areTheRun || runs.after.found->areTheRun)) {
    runs.mismatch = whyStepsDiffer(runs.before, runs.after, job);
    if (runs.mismatch.empty()) {
      creditSteps(runs.before, before, job);
      creditSteps(runs.after, after, job);
    }
  }
  runs.kernels = match(*request.traces, before, std::move(after));
  weighPhases(runs.before, runs.after);
  if (!runs.haveSteps()) {
    for (Run* run : {&runs.before, &runs.after}) run->wallTime = wallTimeOf(run->request, job);
  }
  poolSwappedKernels(runs);
  for (KernelChange& kernel : runs.kernels) {
    setVerdict(kernel, runs);
    if (kernel.verdict == KernelTrend::Slower && !kernel.isSwap && kernel.before && kernel.after)
      kernel.likelyCause = likelyCauseOf(*kernel.before, *kernel.after);
  }
  std::ranges::stable_sort(runs.kernels, std::greater<>(),
                           [](const KernelChange& kernel) { return std::abs(kernel.change); });
  return runs;
}

IdleChange compareIdle(const Comparison& runs, const Job& job) {
  const auto idleOf = [&](const Run& run) {
    const GpuProfiles gpus = profileGpus(runs.haveSteps() ? run.steady : run.request, job);
    // As with kernel time, a step is that of one GPU.
    const std::optional<StepTime> step = runs.haveSteps() ? stepTimeOf(run.steady, job) : std::nullopt;
    const auto count = static_cast<double>(step ? step->count * std::ssize(*gpus) : 1);
    std::array<double, kIdleCauses.size()> times{};
    for (const GpuProfile& gpu : *gpus) {
      for (std::size_t cause = 0; cause < times.size(); ++cause)
        times.at(cause) += gpu.idle.times.at(cause).real() / count;
    }
    return times;
  };
  return {idleOf(runs.before), idleOf(runs.after)};
}

}  // namespace warpline
