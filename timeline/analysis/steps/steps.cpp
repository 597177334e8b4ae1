#include "timeline/analysis/steps/steps.h"

#include <map>
#include <tuple>

#include "timeline/analysis/steps/graph_steps.h"
#include "timeline/analysis/steps/kernel_steps.h"
#include "timeline/analysis/steps/range_steps.h"
#include "timeline/analysis/steps/step_kinds.h"
#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"

namespace warpline {
namespace {

/// Whether most of the steps begin within the same launch as the step before, as the layers of one graph do.
bool areWithinLaunches(const Trace& trace, std::span<const Step> steps) {
  const Column<EventId>& kernels = trace.kernelsByStart();
  std::size_t within = 0;
  EventId last = EventId::None;
  for (const Step& step : steps) {
    const std::uint32_t first =
        kernels.partitionPoint([&](EventId id) { return trace.event(id).start < step.span.start; });
    const EventId call = first < kernels.size() ? trace.callOf(kernels[first]) : EventId::None;
    if (call != EventId::None && call == last) ++within;
    last = call;
  }
  return within > 0 && 2 * within >= steps.size();
}

Steps stepsOfWork(const Trace& trace, const Job& job) {
  GraphSteps graphs = stepsOfGraphs(trace, job);
  if (!graphs.steps.all.empty() && graphs.otherLaunches == 0) return std::move(graphs.steps);
  Steps repeats = stepsOfKernels(trace, job);
  const std::size_t count = repeats.all.size();
  // A model that is captured piece by piece launches equal graphs for its layers, and others at its ends.
  const bool isPiecewise = count > 0 && 2 * count <= graphs.steps.all.size() && count <= graphs.otherLaunches + 1;
  if (!graphs.steps.all.empty() && !isPiecewise) return std::move(graphs.steps);
  return count == 0 || areWithinLaunches(trace, repeats.all) || marksLayers(trace, count, job) ? Steps() : repeats;
}

Steps namedSteps(const Trace& trace, const std::string& name, const Job& job) {
  Steps steps = stepsOfRangesNamed(trace, name, job);
  if (steps.all.empty()) steps = stepsBetweenLaunches(trace, name, job);
  steps.source = StepSource::User;
  return steps;
}

Steps equalSteps(TimeRange time, std::int64_t count) {
  Steps steps{.source = StepSource::User};
  const Duration length = time.length() / count;
  for (std::int64_t i = 0; i < count && length.ns > 0; ++i)
    steps.all.push_back({.span = {time.start + length * i, i + 1 == count ? time.end : time.start + length * (i + 1)}});
  return steps;
}

/// The GPU's time in `time`, by the name of the work.
std::map<NameId, Duration> workDuring(const Trace& trace, TimeRange time, const Job& job) {
  std::map<NameId, Duration> times;
  for (const Lane lane : trace.storedLanes()) {
    if (trace.row(lane.row()).kind != RowKind::Stream) continue;
    const EventSlice work = lane.slice(lane.startingIn(time));
    for (std::uint32_t i = 0; i < work.size(); ++i) {
      job.poll(i);
      times[work[i].name()] = addSaturating(times[work[i].name()], work[i].duration());
    }
  }
  return times;
}

/// Whether the steps take twice as long as the run's other phases. Work before them is mostly start-up, such as loading
/// weights or trying kernels, so it counts only as one heavy kernel, or as an upload that a download answers.
bool outweighTheRest(const Trace& trace, const Steps& steps, const Job& job) {
  const Step& typical = steps.typical();
  const std::map<NameId, Duration> inStep = workDuring(trace, typical.span, job);
  // A training goes on for far longer than it is recorded, so loading and saving its weights weigh nothing.
  const bool trains = std::ranges::any_of(inStep, [&](const auto& work) {
    return containsAny(trace.fullName(work.first), {"backward", "Backward", "wgrad", "multi_tensor_apply"});
  });
  Duration heaviestBefore;
  Duration uploads;
  for (const auto& [name, time] : workDuring(trace, {kAllTime.start, steps.all.front().span.start}, job)) {
    if (isTransfer(trace.kindOf(name))) {
      uploads += time;
    } else if (!inStep.contains(name)) {
      heaviestBefore = std::max(heaviestBefore, time);
    }
  }
  Duration after;
  Duration downloads;
  for (const auto& [name, time] : workDuring(trace, {steps.all.back().span.end, kAllTime.end}, job)) {
    if (trains && isTransfer(trace.kindOf(name))) continue;
    after = addSaturating(after, time);
    if (isTransfer(trace.kindOf(name))) downloads += time;
  }
  Duration otherLoops;
  for (const OtherLoop& loop : steps.otherLoops) otherLoops += loop.time;

  Duration own = typical.period * (std::ssize(steps.all) - std::ssize(steps.afterWarmUp()));
  for (const Step& step : steps.afterWarmUp()) own += step.isSteady() ? step.period : typical.period;
  const Duration rest =
      addSaturating(heaviestBefore + (!trains && downloads >= uploads / 10 ? uploads : Duration()), after);
  return own / 2 >= std::max(rest, otherLoops);
}

TimeRange launchingOf(const ScopedEvents& events) {
  const Trace& trace = events.trace();
  TimeRange hull = kNoTime;
  for (const LanePart& part : events.parts(RowKind::Stream)) {
    const EventId call = trace.clocksAgree() ? trace.callOf(part.lane.eventAt(part.events.first)) : EventId::None;
    const Time start = part.lane.start(part.events.first);
    hull = hull.joinedWith({call == EventId::None ? start : std::min(start, trace.event(call).start),
                            part.lane.end(part.events.last - 1)});
  }
  if (hull != kNoTime) hull.start = std::max(hull.start, events.time().start);
  return hull;
}

}  // namespace

StepsPtr findSteps(const TraceSet& traces, TraceId id, const Scope& scope, const Job& job) {
  const Trace& trace = traces[id];
  const StepChoice& choice = scope.steps;
  const TimeRange divided = choice.count ? traces.clock(id).toLocal(extentOf(traces, scope, job)) : TimeRange();
  const auto find = [&] {
    Steps steps;
    if (choice.count) {
      steps = equalSteps(divided, *choice.count);
    } else if (choice.name) {
      steps = namedSteps(trace, *choice.name, job);
    } else {
      steps = stepsOfRanges(trace, job);
      if (steps.all.empty()) steps = stepsOfWork(trace, job);
    }
    steps.trace = id;
    classifySteps(trace, steps);
    steps.areTheRun = !steps.all.empty() && (steps.source == StepSource::User || outweighTheRest(trace, steps, job));
    return steps;
  };
  // A trace may be part of several sets, each of which numbers it differently.
  return trace.derived().get<Steps>("steps", std::tuple(id, choice, divided), job, find,
                                    [](const Steps& steps) { return bytesIn(steps.all); });
}

StepsPtr findSteps(const TraceSet& traces, const Scope& scope, const Job& job) {
  for (const TraceId id : traces.ids()) {
    if (scope.side && traces.side(id) != scope.side) continue;
    if (StepsPtr steps = findSteps(traces, id, scope, job); !steps->all.empty()) return steps;
  }
  return std::make_shared<const Steps>();
}

bool areOutermost(const TraceSet& traces, const Steps& steps, const Job& job) {
  if (steps.source == StepSource::Kernels) return true;
  const std::size_t turns = stepsOfKernels(traces[steps.trace], job).all.size();
  return turns == 0 || 2 * turns > steps.all.size();
}

std::span<const Step> stepsDuring(const TraceSet& traces, const Steps& steps, TimeRange time) {
  const auto firstFrom = [&](Time at) {
    return std::ranges::partition_point(
        steps.all, [&](const Step& step) { return traces.clock(steps.trace).toShared(step.middle()) < at; });
  };
  return {firstFrom(time.start), firstFrom(std::max(time.start, time.end))};
}

std::optional<StepTime> stepTimeOf(const ReportRequest& request, const Job& job, std::optional<StepPhase> phase) {
  const StepsPtr steps = findSteps(request, job);
  if (steps->all.empty()) return std::nullopt;
  const ScopedEvents events = resolveScope(*request.traces, request.scope, job)[indexOf(steps->trace)];
  Duration total;
  std::int64_t count = 0;
  for (const Step& step : stepsDuring(*request.traces, *steps, request.scope.time)) {
    if (!step.isSteady() || step.phase != phase.value_or(steps->mainPhase)) continue;
    // A step lies in a scope of ranges if most of its time does, or its own range.
    const bool isInRanges = overlapOf(events.windows(), step.span) > step.span.length() / 2 ||
                            (step.range != EventId::None && events.admits(step.range));
    if (request.scope.isOfRanges() && !isInRanges) continue;
    total += step.period;
    ++count;
  }
  if (count == 0) return std::nullopt;
  return StepTime{total / count, count};
}

TimeRange extentOf(const TraceSet& traces, const Scope& scope, const Job& job) {
  TimeRange extent = kNoTime;
  for (const ScopedEvents& events : resolveScope(traces, scope, job)) {
    TimeRange own = kNoTime;
    if (!scope.isOfRanges()) {
      own = launchingOf(events);
    } else if (!events.windows().empty()) {
      own = {events.windows().front().start, events.windows().back().end};
    }
    if (own != kNoTime) extent = extent.joinedWith(traces.clock(events.id()).toShared(own));
  }
  return extent == kNoTime ? TimeRange() : extent;
}

}  // namespace warpline
