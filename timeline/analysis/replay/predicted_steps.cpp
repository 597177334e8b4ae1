#include "timeline/analysis/replay/predicted_steps.h"

#include <algorithm>
#include <cmath>

#include "timeline/analysis/steps/steps.h"

namespace warpline {
namespace {

/// An instant that a replay has too: when all GPU work up to some time was done, and when it would be.
struct Boundary {
  Time measured;
  Time predicted;
};

Boundary boundaryAt(const Prediction& prediction, TraceId trace, Time time) {
  const DependencyGraph& graph = *prediction.graph;
  if (time >= graph.span().end) return {graph.span().end, prediction.times.back()};
  Boundary boundary{graph.span().start, graph.span().start};
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    if (node.kind == NodeKind::WorkEnd && node.event.trace == trace && node.time <= time)
      boundary = {std::max(boundary.measured, node.time), std::max(boundary.predicted, prediction.times[i])};
  }
  return boundary;
}

}  // namespace

PredictedSteps stepsOf(const ReportRequest& request, const Prediction& prediction, const Job& job) {
  const DependencyGraph& graph = *prediction.graph;
  const StepsPtr steps = findSteps(request, job);
  const std::optional<StepTime> stepTime = stepTimeOf(request, job);
  std::vector<TimeRange> spans;
  for (const Step& step : stepsDuring(*request.traces, *steps, graph.window.time)) {
    if (step.isSteady()) spans.push_back(request.traces->clock(steps->trace).toShared(step.span));
  }
  PredictedSteps result{0, prediction.measured, prediction.predicted.value()};
  Boundary start{graph.span().start, graph.span().start};
  Time end = graph.span().end;
  if (stepTime && !spans.empty()) {
    const Boundary first = boundaryAt(prediction, steps->trace, spans.front().start);
    const Boundary last = boundaryAt(prediction, steps->trace, spans.back().end);
    double percent = percentOf(last.predicted - first.predicted, last.measured - first.measured);
    // Work that only moves across the edges of a few steps must not make them contradict the whole.
    const double ofWhole = percentOf(result.predictedMean, result.measuredMean);
    if ((percent - 100) * (ofWhole - 100) < 0 || last.measured == first.measured) percent = ofWhole;
    result = {stepTime->count, stepTime->mean, {std::llround(stepTime->mean.real() * percent / 100)}};
    // Of equals the last is taken, since the first step has no work before it to begin from.
    std::ranges::reverse(spans);
    const TimeRange shown =
        std::ranges::min(spans, {}, [&](TimeRange span) { return std::abs((span.length() - stepTime->mean).ns); });
    start = boundaryAt(prediction, steps->trace, shown.start);
    end = shown.end;
  }
  std::size_t begun = 0;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    if (node.kind == NodeKind::WorkStart) begun = i;
    if (node.kind != NodeKind::WorkEnd || node.time <= start.measured || node.time > end ||
        (result.count > 0 && node.event.trace != steps->trace))
      continue;
    const auto since = [](Time origin, Time from, Time to) {
      return TimeRange{{(from - origin).ns}, {(to - origin).ns}};
    };
    result.work.push_back({node.event, node.row, since(start.measured, graph.nodes[begun].time, node.time),
                           since(start.predicted, prediction.times[begun], prediction.times[i])});
  }
  return result;
}

}  // namespace warpline
