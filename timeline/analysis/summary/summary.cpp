#include "timeline/analysis/summary/summary.h"

#include "timeline/analysis/steps/steps.h"

namespace warpline {

Summary summarize(const ReportRequest& request, const Job& job) {
  const std::optional<Time> steadyFrom = request.scope.followsWarmUp ? std::nullopt : warmUpEnd(request, job);
  Summary summary{.gpus = profileGpus(request, job, {steadyFrom.value_or(kAllTime.start)})};
  for (const GpuProfile& gpu : summary.gpus) {
    summary.wall += gpu.wall;
    summary.isSkewedByWarmUp |= gpu.hostInWarmUp * 4 > gpu.wall.total();
  }
  summary.findings = findingsOf(request, summary.gpus);
  return summary;
}

}  // namespace warpline
