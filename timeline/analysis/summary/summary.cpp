#include "timeline/analysis/summary/summary.h"

namespace warpline {

Summary summarize(const ReportRequest& request, const Job& job) {
  Summary summary{.gpus = profileGpus(request, job)};
  for (const GpuProfile& gpu : *summary.gpus) {
    summary.wall += gpu.wall;
    summary.isSkewedByWarmUp |= gpu.hostInWarmUp * 4 > gpu.wall.total();
  }
  summary.findings = findingsOf(request, *summary.gpus);
  return summary;
}

}  // namespace warpline
