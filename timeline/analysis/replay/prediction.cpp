#include "timeline/analysis/replay/prediction.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "timeline/analysis/replay/graph_checks.h"
#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/analysis/replay/path_split.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

bool hasKind(const Changes& changes, ChangeKind kind) { return std::ranges::count(changes, kind, &Change::kind) > 0; }

/// A whole graph may hold the kernels that a change is about.
std::string whyKernelsUnknown(const TraceSet& traces, const DependencyGraph& graph, const Changes& changes) {
  constexpr double kMostOpaquePercent = 5;
  const double opaque = percentOf(graph.gaps.opaqueTime, graph.gaps.workTime);
  const auto picksKernels = [&](const Change& change) {
    return change.kind == ChangeKind::Kernel &&
           std::ranges::none_of(change.names, [&](SharedName name) { return traces.kindOf(name) == EventKind::Graph; });
  };
  if (opaque <= kMostOpaquePercent || std::ranges::none_of(changes, picksKernels)) return {};
  return fmt::format(
      "{} of the GPU's time is in graphs that were recorded without their kernels, so how often these kernels ran is "
      "unknown. "
      "Record with warpline record, or with nsys --cuda-graph-trace=node.",
      formatPercent(std::round(opaque)));
}

/// Work without a call keeps its time in a replay, so a path that newly begins with it says nothing about the change.
std::string whyHeldInPlace(const TraceSet& traces, const Prediction& prediction, std::span<const PathSegment> path) {
  constexpr double kMostPercent = 10;
  if (path.empty() || path.front().kind != PathKind::Unknown || path.front().event.event == EventId::None) return {};
  const EventRef work = path.front().event;
  if (!isGpuWork(traces.kindOf(work)) || traces[work.trace].callOf(work.event) != EventId::None ||
      percentOf(path.front().span.length(), prediction.measured) <= kMostPercent)
    return {};
  return fmt::format(
      "The run would then wait for {}, whose launch call is not in the trace. When that would start is unknown.",
      quotedName(traces.shortName(traces.nameOf(work))));
}

/// Host work that was hidden behind a busy GPU, and that is the limit after a change, may in truth be a wait.
bool mayWaitUnseen(const DependencyGraph& graph, std::span<const PathSegment> path, Duration predicted) {
  Duration ownWork;
  for (const PathSegment& segment : path) {
    if (segment.isOwnWork) ownWork += segment.span.length();
  }
  return graph.gaps.busyPercent >= kNearlyAlwaysPercent && ownWork > predicted / 2;
}

std::vector<std::string> assumptionsOf(const Changes& changes, const Delays& delays) {
  std::vector<std::string> assumptions{"It is for the run as it was recorded, and recording slows the host.",
                                       "Kernels and copies that come to overlap do not slow each other."};
  if (delays.droppedWaits > 0)
    assumptions.push_back(
        fmt::format("The change removes {} for the GPU. Check that the program is right without them.",
                    formatCount(delays.droppedWaits, "wait")));
  if (delays.cutRanges > 0)
    assumptions.push_back(fmt::format(
        "A graph cannot hold a wait for the GPU or an allocation. Those stay, and cut {} into several graphs each.",
        formatCount(delays.cutRanges, "range")));
  if (hasKind(changes, ChangeKind::Host))
    assumptions.emplace_back(
        "The host's time is all work, and none of it is waiting for something that keeps its own pace.");
  if (hasKind(changes, ChangeKind::Graph))
    assumptions.emplace_back(
        "The work can be captured: its shapes and addresses stay the same, and no host code between its launches is "
        "needed.");
  return assumptions;
}

}  // namespace

Prediction predict(const ReportRequest& request, const Changes& changes, GraphSize size, const Job& job) {
  const TraceSet& traces = *request.traces;
  const GraphPtr graph = dependencyGraphOf(request, size, job);
  const Time origin = graph->span().start;
  Prediction prediction{graph, graph->span().length()};
  std::string obstacle = whyUnreliable(*graph);
  if (obstacle.empty()) obstacle = whyKernelsUnknown(traces, *graph, changes);
  if (!obstacle.empty()) {
    prediction.assumptions = {std::move(obstacle)};
    if (changes.empty()) prediction.predicted = prediction.measured;
    return prediction;
  }
  const Delays delays = delaysAfter(traces, *graph, changes, job);
  prediction.matches = delays.matches;
  std::vector<Time> times = replay(*graph, delays, job);
  const std::vector<PathSegment> path = pathOfReplay(traces, *graph, delays, times, job);
  if (std::string why = whyHeldInPlace(traces, prediction, path); !why.empty() && !changes.empty()) {
    prediction.assumptions = {std::move(why)};
    return prediction;
  }
  prediction.predicted = times.back() - origin;
  prediction.times = std::move(times);
  const PathSplit split = splitPath(traces, path, *prediction.predicted);
  if (!split.parts.empty()) prediction.nextBottleneck = split.describeLargest();
  prediction.assumptions = assumptionsOf(changes, delays);
  if (mayWaitUnseen(*graph, path, *prediction.predicted))
    prediction.assumptions.emplace_back(
        "The host's long pauses between CUDA calls are its own work. If it waits for the GPU in them, as when it spins "
        "on a flag in memory, the gain is higher.");
  std::ranges::move(notesOn(*graph), std::back_inserter(prediction.assumptions));
  return prediction;
}

Gain gainOf(const TraceSet& traces, const DependencyGraph& graph, const Changes& changes, const Job& job) {
  const Delays delays = delaysAfter(traces, graph, changes, job);
  Gain gain{graph.span().end - replay(graph, delays, job).back()};
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (delays.matches[i] > 0) gain.changes.push_back(changes[i]);
  }
  return gain;
}

}  // namespace warpline
