#include "timeline/analysis/replay/predicted_steps.h"

#include <algorithm>

#include "timeline/analysis/steps/steps.h"

namespace warpline {
namespace {

/// When all GPU work up to the end of a step was done, and when it would be.
struct Boundary {
  Time measured = kAllTime.start;
  Time predicted = kAllTime.start;
};

std::vector<Boundary> boundariesOf(const TraceSet& traces, const Steps& steps, const Prediction& prediction) {
  const DependencyGraph& graph = *prediction.graph;
  const auto from = [&](Time time) {
    return std::ranges::partition_point(steps.all, [&](const Step& step) {
      return traces.clock(steps.trace).toShared(step.span.start + step.span.length() / 2) < time;
    });
  };
  std::vector<Time> ends;
  const std::span<const Step> inside(from(graph.window.time.start), from(graph.window.time.end));
  ends.reserve(inside.size());
  for (const Step& step : inside) ends.push_back(traces.clock(steps.trace).toShared(step.span.end));
  std::vector<Boundary> boundaries(ends.size());
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    if (node.kind != NodeKind::WorkEnd || node.event.trace != steps.trace) continue;
    if (const auto step = static_cast<std::size_t>(std::ranges::lower_bound(ends, node.time) - ends.begin());
        step < ends.size())
      boundaries[step] = {std::max(boundaries[step].measured, node.time),
                          std::max(boundaries[step].predicted, prediction.times[i])};
  }
  std::erase_if(boundaries, [](const Boundary& boundary) { return boundary.measured == kAllTime.start; });
  // The first step counts too if the scope begins with it.
  const Time origin = graph.span().start;
  if (boundaries.size() > 1 && std::abs((traces.clock(steps.trace).toShared(inside[0].span.start) - origin).ns) <
                                   inside[0].span.length().ns / 50)
    boundaries.insert(boundaries.begin(), {origin, origin});
  for (std::size_t i = 1; i < boundaries.size(); ++i)
    boundaries[i].predicted = std::max(boundaries[i].predicted, boundaries[i - 1].predicted);
  return boundaries;
}

}  // namespace

PredictedSteps stepsOf(const ReportRequest& request, const Prediction& prediction, const Job& job) {
  const DependencyGraph& graph = *prediction.graph;
  const Steps steps = findSteps(request, job);
  const std::vector<Boundary> boundaries = boundariesOf(*request.traces, steps, prediction);
  PredictedSteps result{0, prediction.measured, prediction.predicted.value()};
  Boundary start{graph.span().start, graph.span().start};
  Time end = graph.span().end;
  if (boundaries.size() > 1) {
    const std::int64_t between = std::ssize(boundaries) - 1;
    result = {between, (boundaries.back().measured - boundaries[0].measured) / between,
              (boundaries.back().predicted - boundaries[0].predicted) / between};
    std::vector<std::pair<Duration, std::size_t>> lengths;
    for (std::size_t i = 1; i < boundaries.size(); ++i)
      lengths.emplace_back(boundaries[i].measured - boundaries[i - 1].measured, i);
    const auto median = lengths.begin() + (between - 1) / 2;
    std::ranges::nth_element(lengths, median);
    start = boundaries[median->second - 1];
    end = boundaries[median->second].measured;
  }
  std::size_t begun = 0;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    if (node.kind == NodeKind::WorkStart) begun = i;
    if (node.kind != NodeKind::WorkEnd || node.time <= start.measured || node.time > end ||
        (result.count > 0 && node.event.trace != steps.trace))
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
