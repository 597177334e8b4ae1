#include "timeline/analysis/steps/run_part.h"

#include <fmt/format.h>

#include "timeline/analysis/steps/steps.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

TimeRange steadyTimeOf(const TraceSet& traces, const Steps& steps) {
  const Step& last = steps.all.back();
  return traces.clock(steps.trace).toShared({steps.afterWarmUp().front().span.start, last.span.start + last.period});
}

/// A stream that works only during start-up, such as one that loads weights, has no part in the steps.
bool hasWorkDuring(const ReportRequest& request, TimeRange time, const Job& job) {
  for (const ScopedEvents& events : resolveScope(*request.traces, request.scope, job)) {
    for (const LanePart& part : events.parts(RowKind::Stream)) {
      if (!part.lane.startingIn(request.traces->clock(events.id()).toLocal(time)).empty()) return true;
    }
  }
  return false;
}

std::string describeOtherLoops(const Trace& trace, const Steps& steps) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> loops;
  for (const OtherLoop& loop : std::span(steps.otherLoops).first(std::min(steps.otherLoops.size(), kMostNamed)))
    loops.push_back(
        fmt::format("a loop of “{}” ({})", oneLine(trace.shortName(loop.heaviest), 40), formatDuration(loop.time)));
  return joined(loops, ", ");
}

}  // namespace

ReportRequest narrowed(ReportRequest request, const Job& job) {
  Scope& scope = request.scope;
  if (scope.part == RunPart::All && !scope.steps.name) return request;
  const StepsPtr steps = findSteps(request, job);
  if (steps->all.empty() && scope.steps.name)
    throw InputError(
        "No range named '" + oneLine(*scope.steps.name) + "' launches work, and no kernel of that name runs twice.",
        "The names are in: warpline stats FILE --by range, and: warpline stats FILE");
  if (scope.part == RunPart::AfterWarmUp) {
    if (steps->all.empty())
      throw InputError("No step repeats in this trace, so it has no warm-up to leave out.",
                       "Say what a step is with --step, or choose a stretch of time.");
    scope.time = scope.time.clippedTo({steadyTimeOf(*request.traces, *steps).start, kAllTime.end});
    scope.part = RunPart::SteadySteps;
    return request;
  }
  const bool hasSteadySteps = steps->areTheRun && std::ranges::any_of(steps->all, &Step::isSteady);
  if (scope.part == RunPart::All || scope.steps.count || !hasSteadySteps) return request;
  const TimeRange steady = steadyTimeOf(*request.traces, *steps).clippedTo(scope.time);
  if (!hasWorkDuring(request, steady, job)) return request;
  scope.time = steady;
  scope.skipped.clear();
  for (const Step& step : steps->afterWarmUp()) {
    if (!step.isSteady())
      extendUnion(scope.skipped,
                  request.traces->clock(steps->trace).toShared({step.span.start, step.span.start + step.period}));
  }
  return request;
}

ReportRequest widened(ReportRequest request) {
  if (request.scope.part == RunPart::All) return request;
  request.scope.time = kAllTime;
  request.scope.skipped.clear();
  return request;
}

ReportRequest requestFor(const Report& report, const ReportRequest& request, const Job& job) {
  return report.isJudgment ? narrowed(request, job) : request;
}

StartUp startUpLeftOut(const ReportRequest& request, const Job& job) {
  if (request.scope.part == RunPart::All) return {};
  const Scope all{.side = request.scope.side};
  const TraceId id = findSteps(request, job)->trace;
  const ClockMap& clock = request.traces->clock(id);
  const TimeRange run = extentOf(*request.traces, all, job);
  // The windows leave out the time that the recorder took to measure counters, which is not the program's start-up.
  const std::vector<TimeRange> windows = resolveScope(*request.traces, all, job)[indexOf(id)].windows();
  const Duration time = overlapOf(windows, clock.toLocal(run.clippedTo({kAllTime.start, request.scope.time.start})));
  return {time, percentOf(time, overlapOf(windows, clock.toLocal(run)))};
}

std::string describePart(const ReportRequest& request, const Job& job) {
  if (request.scope.part == RunPart::All) return {};
  const StepsPtr steps = findSteps(request, job);
  if (steps->all.empty() || request.scope.steps.count) return {};
  const std::string loops = describeOtherLoops((*request.traces)[steps->trace], *steps);
  if (request.scope.time == kAllTime) {
    if (steps->areTheRun) return {};
    return fmt::format("The run has other phases besides its {}{}, so it is judged whole.",
                       formatCount(std::ssize(steps->all), "step"), loops.empty() ? "" : ", such as " + loops);
  }
  const std::span<const Step> inside = stepsDuring(*request.traces, *steps, request.scope.time);
  std::vector<std::string> leftOut;
  if (const StartUp startUp = startUpLeftOut(request, job); startUp.time.ns > 0)
    leftOut.push_back("start-up and warm-up (" + formatDuration(startUp.time) + ")");
  for (const Step& step : inside) {
    if (step.isOneOff)
      leftOut.push_back(fmt::format("step {} (once {})", &step - steps->all.data() + 1, formatDuration(step.period)));
  }
  if (const std::int64_t measured = std::ranges::count(steps->all, true, &Step::isMeasured); measured > 0)
    leftOut.push_back(formatCount(measured, "step") + " in which counters were measured");
  if (const std::int64_t partial = std::ranges::count(inside, true, &Step::lacksKernels); partial > 0)
    leftOut.push_back(formatCount(partial, "step") + " with missing kernels");
  if (!loops.empty()) leftOut.push_back(loops);
  const Duration after = extentOf(*request.traces, {.side = request.scope.side}, job).end - request.scope.time.end;
  if (after > steps->typical().period) leftOut.push_back("what follows the last step (" + formatDuration(after) + ")");
  return fmt::format("This is about {}{}{}.",
                     formatCount(std::ranges::count_if(inside, &Step::isSteady), "steady step"),
                     steps->areInferred() ? ", inferred from the GPU's work" : "",
                     leftOut.empty() ? "" : ". It leaves out " + joined(leftOut, ", "));
}

}  // namespace warpline
