#include "timeline/analysis/replay/prediction.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/range_families.h"

namespace warpline {
namespace {

bool hasKind(const Changes& changes, ChangeKind kind) { return std::ranges::count(changes, kind, &Change::kind) > 0; }

/// A whole graph may hold the kernels that a change is about.
std::string whyKernelsUnknown(const DependencyGraph& graph, const Changes& changes) {
  constexpr double kMostOpaquePercent = 5;
  const double opaque = percentOf(graph.gaps.opaqueTime, graph.gaps.workTime);
  const auto picksKernels = [](const Change& change) {
    return change.kind == ChangeKind::Kernel && change.name != "*" && !change.name.starts_with("Graph ");
  };
  if (opaque <= kMostOpaquePercent || std::ranges::none_of(changes, picksKernels)) return {};
  return fmt::format(
      "{} of the GPU's time is in graphs that were recorded without their kernels, so how often these kernels ran is "
      "unknown. "
      "Record with warpline record, or with nsys --cuda-graph-trace=node.",
      formatPercent(std::round(opaque)));
}

[[noreturn]] void refuseUnused(const TraceSet& traces, const Change& change) {
  if (change.kind == ChangeKind::Pinned) throw InputError("The scope has no copy of pageable memory to pin.");
  const auto isChoice = [&](EventKind kind) {
    if (change.kind == ChangeKind::Kernel) return kind == EventKind::Kernel;
    return change.kind == ChangeKind::Drop ? kind == EventKind::Call : isRange(kind);
  };
  std::set<std::string> choices;
  for (std::size_t i = 0; i < traces.nameCount(); ++i) {
    if (isChoice(traces.kindOf(idAt<SharedName>(i))))
      choices.insert(oneLine(traces.shortName(idAt<SharedName>(i)), 40));
  }
  constexpr auto kWanted = std::to_array<std::string_view>(
      {"kernel", "host work in a range or operator", "call", "", "range with several launches"});
  refuseMissing(fmt::format("{} named '{}' in the scope", kWanted.at(indexOf(change.kind)), oneLine(change.name)),
                {choices.begin(), choices.end()});
}

std::string describeBottleneck(const TraceSet& traces, std::span<const PathSegment> path) {
  constexpr auto kTitles = std::to_array<std::string_view>(
      {"kernels", "communication", "copies", "host work", "launch calls", "other CUDA calls", "synchronization",
       "allocation", "the GPU's pauses between kernels", "the profiler", "something that is not in the trace"});
  if (path.empty()) return {};
  std::array<Duration, kPathKindKeys.size()> kinds{};
  for (const PathSegment& segment : path) kinds.at(indexOf(segment.kind)) += segment.span.length();
  const auto kind = static_cast<PathKind>(std::ranges::max_element(kinds) - kinds.begin());
  std::string text = fmt::format(
      "{}, with {} of the path", kTitles.at(indexOf(kind)),
      formatPercent(std::round(percentOf(kinds.at(indexOf(kind)), path.back().span.end - path.front().span.start))));
  if (kind > PathKind::Copy) return text;
  std::map<SharedName, Duration> names;
  for (const PathSegment& segment : path) {
    if (segment.kind == kind) names[traces.nameOf(segment.event)] += segment.span.length();
  }
  return text + ", most of all “" +
         oneLine(traces.shortName(
                     std::ranges::max_element(names, {}, [](const auto& entry) { return entry.second; })->first),
                 60) +
         "”";
}

std::vector<std::string> assumptionsOf(const Changes& changes, const Delays& delays) {
  std::vector<std::string> assumptions{"It is for the run as it was recorded, and recording slows the host.",
                                       "Kernels and copies that come to overlap do not slow each other."};
  if (delays.droppedWaits > 0)
    assumptions.push_back(
        fmt::format("The change removes {} for the GPU. Check that the program is right without them.",
                    formatCount(delays.droppedWaits, "wait")));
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
  prediction.replayed = *traces.derived().get<Duration>(std::pair(request.scope, graph->window.time), job, [&] {
    return replay(*graph, delaysAfter(traces, *graph, {}, job), job).back() - origin;
  });
  std::string obstacle = whyUnreliable(*graph);
  if (obstacle.empty()) obstacle = whyKernelsUnknown(*graph, changes);
  if (!obstacle.empty()) {
    prediction.assumptions = {std::move(obstacle)};
    if (changes.empty()) prediction.predicted = prediction.replayed;
    return prediction;
  }
  const Delays delays = delaysAfter(traces, *graph, changes, job);
  const auto isUnused = [&](const Change& change) {
    return delays.matches[&change - changes.data()] == 0 && !change.isOptional;
  };
  if (const auto unused = std::ranges::find_if(changes, isUnused); unused != changes.end())
    refuseUnused(traces, *unused);
  prediction.matches = delays.matches;
  prediction.times = replay(*graph, delays, job);
  prediction.predicted = prediction.times.back() - origin;
  prediction.nextBottleneck = describeBottleneck(traces, pathOfReplay(traces, *graph, delays, prediction.times, job));
  prediction.assumptions = assumptionsOf(changes, delays);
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

Changes withoutWaits() {
  return {{.kind = ChangeKind::Drop, .name = "*Synchronize*", .isOptional = true},
          {.kind = ChangeKind::Pinned, .isOptional = true}};
}

Change pinningFor(const TraceSet& traces, const DependencyGraph& graph) {
  constexpr std::int64_t kLargeBytes = 1 << 20;
  Change change{.kind = ChangeKind::Pinned, .amount = kUsualPinnedRate, .isOptional = true};
  for (const Node& node : graph.nodes) {
    if (node.kind != NodeKind::WorkEnd) continue;
    const Trace& trace = traces[node.event.trace];
    if (trace.traitsOf(trace.nameOf(node.event.event)).route != CopyRoute::HostAndDevice) continue;
    const Event copy = trace.event(node.event.event);
    const std::int64_t bytes = trace.transferOf(copy).bytes;
    if (bytes >= kLargeBytes)
      change.amount = std::max(change.amount, std::floor(bandwidthOf(bytes, copy.duration).value_or(0) / 1e9));
  }
  return change;
}

Changes changesFor(const TraceSet& traces, EventRef event) {
  const Trace& trace = traces[event.trace];
  const Event stored = trace.event(event.event);
  const EventKind kind = trace.kindOf(stored.name);
  if (kind == EventKind::Kernel || kind == EventKind::Graph)
    return {{ChangeKind::Kernel, std::string(traces.shortName(traces.nameOf(event))), 0.5}, {ChangeKind::Graph, "*"}};
  if (kind == EventKind::Call) return {{ChangeKind::Drop, std::string(trace.fullName(stored.name))}};
  if (isTransfer(kind) && trace.traitsOf(stored.name).route == CopyRoute::HostAndDevice &&
      trace.transferOf(stored).isPageable())
    return {{.kind = ChangeKind::Pinned, .amount = kUsualPinnedRate}};
  if (!isRange(kind) && kind != EventKind::Operator && kind != EventKind::PythonFrame) return {};
  const std::string family(RangeFamilies::of(trace).title(stored.name));
  return {{ChangeKind::Host, family, 0.5}, {ChangeKind::Graph, family}};
}

}  // namespace warpline
