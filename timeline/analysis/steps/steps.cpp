#include "timeline/analysis/steps/steps.h"

#include <cmath>
#include <utility>

#include "timeline/analysis/steps/graph_steps.h"
#include "timeline/analysis/steps/kernel_period.h"
#include "timeline/analysis/steps/range_steps.h"
#include "timeline/base/errors.h"
#include "timeline/base/units.h"
#include "timeline/query/measuring.h"

namespace warpline {
namespace {

Steps stepsOfKernels(const Trace& trace, const Job& job) {
  const std::span<const Row> rows = trace.rows();
  const auto busiest =
      std::ranges::max_element(rows, {}, [](const Row& row) { return row.kind == RowKind::Stream ? row.kernels : 0; });
  if (busiest->kind != RowKind::Stream) return {};
  Steps steps{.source = StepSource::Kernels, .row = idAt<RowId>(static_cast<std::size_t>(busiest - rows.begin()))};
  for (const TimeRange span : findRepeats(trace, steps.row, job))
    steps.all.push_back({.span = span, .gpu = busiest->gpu});
  return steps;
}

/// Whether most of them begin within the launch that the one before began in, as the layers of one graph do.
bool areWithinLaunches(const Trace& trace, std::span<const Step> steps) {
  const Column<EventId>& kernels = trace.kernelsByStart();
  std::size_t within = 0;
  EventId last = EventId::None;
  for (const Step& step : steps) {
    const EventId call = trace.callOf(
        kernels[kernels.partitionPoint([&](EventId id) { return trace.event(id).start < step.span.start; })]);
    within += call != EventId::None && std::exchange(last, call) == call ? 1 : 0;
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

/// The lower one, so that it is one of the values.
Duration medianOf(std::vector<Duration> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Marks the typical step of a phase and the slow ones, and returns how many steps the phase has.
std::size_t classifyPhase(std::vector<Step>& steps, StepPhase phase) {
  const bool hasUnmeasured =
      std::ranges::any_of(steps, [phase](const Step& step) { return step.phase == phase && !step.isMeasured; });
  std::vector<Duration> values;
  for (const Step& step : steps) {
    if (step.phase == phase && !(step.isMeasured && hasUnmeasured)) values.push_back(step.span.length());
  }
  if (values.empty()) return 0;
  const Duration median = medianOf(values);
  for (Duration& value : values) value = {std::abs((value - median).ns)};
  const Duration slow = median + std::max(medianOf(values) * 5, median / 4);
  // A prefill takes as long as its prompts are.
  const bool areAlike = phase == StepPhase::None || phase == StepPhase::Decode;
  bool hasTypical = false;
  for (Step& step : steps) {
    if (step.phase != phase) continue;
    if (step.isMeasured && hasUnmeasured) {
      step.kind = StepKind::Outlier;
      continue;
    }
    if (areAlike && step.span.length() > slow) step.kind = StepKind::Outlier;
    if (step.span.length() == median && !std::exchange(hasTypical, true)) step.kind = StepKind::Typical;
  }
  return values.size();
}

void classify(Steps& steps) {
  std::size_t most = 0;
  for (const StepPhase phase : {StepPhase::None, StepPhase::Decode, StepPhase::Prefill, StepPhase::Mixed}) {
    const std::size_t count = classifyPhase(steps.all, phase);
    if (count > most) steps.mainPhase = phase;
    most = std::max(most, count);
  }
  // Where counters are measured early, the warm-up lasts until that is over.
  auto end = steps.all.begin();
  for (auto step = end; step != steps.all.end() && step->kind != StepKind::Typical &&
                        2 * (step - steps.all.begin()) < std::ssize(steps.all);
       ++step) {
    if (step->isMeasured && step->kind == StepKind::Outlier) end = step;
  }
  while (end != steps.all.end() && end->kind == StepKind::Outlier) ++end;
  for (Step& step : std::span(steps.all.begin(), end)) step.kind = StepKind::WarmUp;
}

}  // namespace

Steps findSteps(const Trace& trace, TraceId id, const Job& job) {
  Steps steps = trace.derived().single<Steps>(job, [&] {
    Steps found = stepsOfRanges(trace, job);
    if (found.all.empty()) found = stepsOfWork(trace, job);
    for (Step& step : found.all) step.isMeasured = Measuring::of(trace).within(step.span).ns > 0;
    classify(found);
    return found;
  });
  // A trace may be part of several sets, each of which numbers it differently.
  steps.trace = id;
  return steps;
}

Steps findSteps(const ReportRequest& request, const Job& job) {
  return findSteps(*request.traces, request.scope.side, job);
}

Steps findSteps(const TraceSet& traces, std::optional<Side> side, const Job& job) {
  for (const TraceId id : traces.ids()) {
    if (side && traces.side(id) != side) continue;
    if (Steps steps = findSteps(traces[id], id, job); !steps.all.empty()) return steps;
  }
  return {};
}

std::optional<Time> warmUpEnd(const ReportRequest& request, const Job& job) {
  const Steps steps = findSteps(request, job);
  if (steps.all.empty()) return std::nullopt;
  return request.traces->clock(steps.trace).toShared(steps.steady().front().span.start);
}

TimeRange withoutWarmUp(const ReportRequest& request, const Job& job) {
  const std::optional<Time> end = warmUpEnd(request, job);
  if (!end) throw InputError(kNoWarmUp, "Mark each step with an NVTX range, or choose a stretch of time.");
  return request.scope.time.clippedTo({*end, kAllTime.end});
}

std::string StartUp::describe() const {
  return formatDuration(span.length()) + ", " +
         formatPercent(percent >= 1 && percent <= 99 ? std::round(percent) : percent) + " of the run";
}

std::optional<StartUp> startUpOf(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  const std::optional<Time> end = warmUpEnd(request, job);
  TimeRange work{kAllTime.end, kAllTime.start};
  for (const TraceId id : traces.ids()) {
    if (request.scope.side && traces.side(id) != request.scope.side) continue;
    for (const Lane lane : traces[id].storedLanes()) {
      if (traces[id].row(lane.row()).kind != RowKind::Stream || lane.size() == 0) continue;
      work = work.joinedWith(traces.clock(id).toShared(TimeRange{lane.start(0), lane.end(lane.size() - 1)}));
    }
  }
  if (!end || *end <= work.start) return std::nullopt;
  return StartUp{{work.start, *end}, percentOf(std::min(*end, work.end) - work.start, work.length())};
}

ReportRequest judgedPartOf(ReportRequest request, const Job& job) {
  if (const std::optional<StartUp> startUp =
          std::exchange(request.prefersSteps, false) ? startUpOf(request, job) : std::nullopt) {
    request.scope.time.start = startUp->span.end;
    request.scope.followsWarmUp = true;
  }
  return request;
}

}  // namespace warpline
