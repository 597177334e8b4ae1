#include "timeline/analysis/summary/summary.h"

#include "timeline/analysis/steps/steps.h"

namespace warpline {

Summary summarize(const Question& question, const Job& job) {
  const std::optional<Time> steadyFrom = question.scope.followsWarmUp ? std::nullopt : warmUpEnd(question, job);
  Summary summary{.gpus = profileGpus(question, job, {steadyFrom.value_or(kAllTime.start)})};
  for (const GpuProfile& gpu : summary.gpus) {
    summary.wall += gpu.wall;
    summary.isSkewedByWarmUp |= gpu.hostInWarmUp * 4 > gpu.wall.total();
  }
  summary.findings = findingsOf(question, summary.gpus);
  return summary;
}

}  // namespace warpline
