#include "timeline/analysis/summary.h"

#include "timeline/analysis/steps/steps.h"

namespace warpline {

Summary summarize(const Question& question, const Job& job) {
  Summary summary{.warmUpEnd = warmUpEnd(question, job)};
  summary.gpus = profileGpus(question, job, {summary.warmUpEnd.value_or(kAllTime.start)});
  for (const GpuProfile& gpu : summary.gpus) summary.wall += gpu.wall;
  summary.findings = findingsOf(question, summary.gpus);
  return summary;
}

}  // namespace warpline
