#include "timeline/analysis/steps/step_kinds.h"

#include <cmath>

#include "timeline/model/lost_launches.h"
#include "timeline/query/measuring.h"

namespace warpline {
namespace {

/// A step is slow if it exceeds the median by a quarter, and by five times the usual deviation from it.
Duration slowLimitOf(std::vector<Duration> times) {
  const Duration median = medianOf(times);
  for (Duration& time : times) time = {std::abs((time - median).ns)};
  return median + std::max(medianOf(times) * 5, median / 4);
}

/// A prefill takes as long as its prompts are, so none is slow.
bool hasUsualLength(StepPhase phase) { return phase == StepPhase::None || phase == StepPhase::Decode; }

void setPeriods(std::vector<Step>& steps) {
  std::vector<Duration> pauses;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    steps[i - 1].period = steps[i].span.start - steps[i - 1].span.start;
    pauses.push_back(steps[i].span.start - steps[i - 1].span.end);
  }
  steps.back().period = steps.back().span.length() + (pauses.empty() ? Duration() : medianOf(std::move(pauses)));
}

/// The later half of the steps shows what is steady. The warm-up reaches to the last early step that is far slower than
/// any of those, or measured, and then on until a step has the usual length.
void markWarmUp(std::span<Step> steps) {
  std::vector<Duration> later;
  for (const Step& step : steps.subspan(steps.size() / 2)) {
    if (!step.isMeasured && hasUsualLength(step.phase)) later.push_back(step.period);
  }
  if (later.empty()) return;
  const Duration slow = slowLimitOf(later);
  const Duration slowest = std::max(slow, std::ranges::max(later) * 2);
  // After more steps of the usual length than this, the run has become steady, whatever comes next.
  const std::size_t mostFalseSteps = std::max<std::size_t>(2, steps.size() / 20);
  std::size_t end = 0;
  std::size_t usual = 0;
  for (std::size_t i = 0; i + 1 < steps.size() && usual <= mostFalseSteps; ++i) {
    if (!hasUsualLength(steps[i].phase)) break;
    const bool isEarly = 2 * i < steps.size();
    if (isEarly && (steps[i].isMeasured || steps[i].period > slowest)) {
      end = i + 1;
    } else if (i == end && steps[i].period > slow) {
      ++end;
    } else {
      ++usual;
    }
  }
  for (Step& step : steps.first(end)) step.kind = StepKind::WarmUp;
}

/// A slow step is a one-off if no other is half as much too long, and it would move the mean by a percent.
void markOneOff(std::span<Step* const> steps) {
  constexpr std::size_t kFewestToTell = 3;
  if (steps.size() < kFewestToTell) return;
  std::vector<Duration> periods;
  periods.reserve(steps.size());
  for (const Step* step : steps) periods.push_back(step->period);
  const Duration median = medianOf(periods);
  const Duration slow = std::max(slowLimitOf(periods), median + median * std::ssize(steps) / 100);
  std::ranges::sort(periods, std::greater<>());
  std::size_t count = 0;
  while (periods[count] > slow && periods[count] - median > (periods[count + 1] - median) * 2) ++count;
  for (Step* step : steps) step->isOneOff = step->period > periods[count];
}

/// Returns how many steps of that phase there are after the warm-up.
std::size_t classifyPhase(std::vector<Step>& all, StepPhase phase) {
  std::vector<Step*> steps;
  for (Step& step : all) {
    if (step.phase == phase && step.kind != StepKind::WarmUp) steps.push_back(&step);
  }
  if (steps.empty()) return 0;
  if (!std::ranges::all_of(steps, &Step::lacksKernels))
    std::erase_if(steps, [](const Step* step) { return step->lacksKernels; });
  if (!std::ranges::all_of(steps, &Step::isMeasured)) {
    for (Step* step : steps) step->kind = step->isMeasured ? StepKind::Outlier : StepKind::Ordinary;
    std::erase_if(steps, [](const Step* step) { return step->isMeasured; });
  }
  std::vector<Duration> lengths;
  lengths.reserve(steps.size());
  for (const Step* step : steps) lengths.push_back(step->span.length());
  if (hasUsualLength(phase)) {
    const Duration slow = slowLimitOf(lengths);
    for (Step* step : steps) step->kind = step->span.length() > slow ? StepKind::Outlier : StepKind::Ordinary;
    markOneOff(steps);
  }
  const Duration median = medianOf(lengths);
  steps[std::ranges::find(lengths, median) - lengths.begin()]->kind = StepKind::Typical;
  return steps.size();
}

}  // namespace

void classifySteps(const Trace& trace, Steps& steps) {
  if (steps.all.empty()) return;
  setPeriods(steps.all);
  for (Step& step : steps.all) {
    const TimeRange time{step.span.start, step.span.start + step.period};
    step.isMeasured = Measuring::of(trace).within(time).ns > 0;
    step.lacksKernels =
        countLostLaunches(trace, step.range != EventId::None ? trace.event(step.range).span() : time) > 0;
  }
  markWarmUp(steps.all);
  // The first turn of a loop is short by the host's work before it, since nothing says where that began.
  if (steps.source == StepSource::Kernels &&
      steps.all.front().period < steps.all.back().period - steps.all.back().period / 10)
    steps.all.front().kind = StepKind::WarmUp;
  std::size_t most = 0;
  for (const StepPhase phase : {StepPhase::None, StepPhase::Decode, StepPhase::Prefill, StepPhase::Mixed}) {
    const std::size_t count = classifyPhase(steps.all, phase);
    if (count > most) steps.mainPhase = phase;
    most = std::max(most, count);
  }
}

}  // namespace warpline
