#include "timeline/analysis/summary/run_overview.h"

#include <cmath>

#include "timeline/analysis/steps/run_part.h"
#include "timeline/analysis/summary/trace_info.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {

RunOverview overviewOf(const ReportRequest& asked, const Job& job) {
  const ReportRequest request = narrowed(asked, job);
  return {diagnose(request, job), describePart(request, job)};
}

WallSplit wallOf(const std::vector<GpuProfile>& gpus) {
  WallSplit wall;
  for (const GpuProfile& gpu : gpus) wall += gpu.wall;
  return wall;
}

GainText gainTextOf(const Finding& finding) {
  if (finding.saving.ns == 0) return {"Note", ""};
  return {formatPercent(std::round(finding.percent)), finding.isUpperBound ? "at most" : "predicted"};
}

std::string keyFiguresOf(const TraceSet& traces, const Diagnosis& diagnosis) {
  constexpr auto kBoundPhrases = std::to_array<std::string_view>(
      {"", "kernels", "launches", "the host", "the data loader", "copies", "synchronization", "allocation",
       "communication", "a slow rank", "start-up", "the pipeline's bubble"});
  static_assert(kBoundPhrases.size() == kBoundKeys.size());
  std::int64_t kernels = 0;
  for (const OpenTrace& open : traces.members()) kernels += open.trace->facts().totals.kernels;
  std::vector<std::string> figures{diagnosis.path.isPerStep ? formatDuration(diagnosis.path.total) + " a step"
                                                            : formatDuration(traces.extent().length()),
                                   formatCount(kernels, "kernel")};
  if (diagnosis.bound != Bound::Unknown)
    figures.push_back("limited by " + std::string(kBoundPhrases.at(indexOf(diagnosis.bound))));
  return joined(figures, " · ");
}

}  // namespace warpline
