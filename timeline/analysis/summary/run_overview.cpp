#include "timeline/analysis/summary/run_overview.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/analysis/summary/trace_info.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

constexpr auto kPathKindTitles = std::to_array<std::string_view>({"Kernels", "Communication", "Copies", "Host work",
                                                                  "Launch calls", "Other CUDA calls", "Synchronization",
                                                                  "Allocation", "Queueing", "Profiler", "Unknown"});
static_assert(kPathKindTitles.size() == kPathKindKeys.size());

constexpr auto kBoundPhrases =
    std::to_array<std::string_view>({"", "kernels", "launches", "the host", "the data loader", "copies",
                                     "synchronization", "allocation", "communication", "a slow rank", "start-up"});
static_assert(kBoundPhrases.size() == kBoundKeys.size());

/// For the same part of the run as the verdict.
PathSplit splitPath(const ReportRequest& request, const Job& job) {
  const PathPtr path = criticalPathOf(steadyPartOf(request, job), GraphSize::Quick, job);
  if (path->graph->gaps.workTime.ns == 0 || !whyUnreliable(*path->graph).empty()) return {};
  std::map<PathKind, std::map<std::string_view, Duration>> times;
  for (const PathSegment& segment : path->segments) {
    const bool isNamed = segment.event.event != EventId::None && segment.kind != PathKind::Queue;
    times[segment.kind][isNamed ? nameOf(*request.traces, segment) : ""] += segment.span.length();
  }
  const std::int64_t steps = std::max<std::int64_t>(path->graph->window.steps, 1);
  PathSplit split{.total = path->graph->span().length() / steps, .isPerStep = path->graph->window.steps > 0};
  for (const auto& [kind, names] : times) {
    Duration sum;
    for (const auto& entry : names) sum += entry.second;
    const auto most = std::ranges::max_element(names, {}, [](const auto& entry) { return entry.second; });
    if (sum.ns >= steps) split.parts.push_back({kind, sum / steps, oneLine(most->first, 60), most->second / steps});
  }
  std::ranges::stable_sort(split.parts, std::greater<>(), &PathSplit::Part::time);
  return split;
}

}  // namespace

std::string PathSplit::title() const {
  return isPerStep ? "Where a step's time goes, on the critical path" : "Where the time goes, on the critical path";
}

std::string_view titleOf(PathKind kind) { return kPathKindTitles.at(indexOf(kind)); }

RunOverview overviewOf(const ReportRequest& asked, const Job& job) {
  const ReportRequest request = judgedPartOf(asked, job);
  const bool isOfRun = request.scope.followsWarmUp || request.scope == Scope{.side = request.scope.side};
  return {verdictOf(request, job),
          splitPath(request, job),
          summarize(request, job),
          kernelRows(request, job),
          isOfRun ? startUpOf(request, job) : std::nullopt,
          request.scope.followsWarmUp};
}

GainText gainTextOf(const Finding& finding) {
  if (finding.cost.ns == 0) return {"Note", ""};
  return {formatPercent(finding.costPercent < 1 ? finding.costPercent : std::round(finding.costPercent)),
          finding.changes.empty() ? "at most" : "predicted"};
}

std::string keyFiguresOf(const ReportRequest& request, const Job& job) {
  const Steps steps = findSteps(request, job);
  std::vector<std::string> figures{steps.all.empty()
                                       ? formatDuration(request.traces->extent().length())
                                       : formatDuration(steps.typical().span.length()) + " a typical step",
                                   formatCount(totalsOf({request.traces}, job).kernels, "kernel")};
  if (const Bound bound = verdictOf(judgedPartOf(request, job), job).bound; bound != Bound::Unknown)
    figures.push_back("limited by " + std::string(kBoundPhrases.at(indexOf(bound))));
  return joined(figures, " · ");
}

}  // namespace warpline
