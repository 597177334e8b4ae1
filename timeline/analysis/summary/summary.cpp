#include "timeline/analysis/summary/summary.h"

#include "timeline/base/text.h"
#include "timeline/table/report.h"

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

Report findingReport() {
  const auto tabulate = [](const ReportRequest& request, const Job& job) {
    Summary summary = summarize(request, job);
    std::vector<std::string_view> notes;
    if (summary.isSkewedByWarmUp)
      notes.emplace_back("The warm-up skews these figures. To leave it out, add --without-warm-up.");
    if (summary.findings.empty())
      notes.emplace_back(summary.gpus->empty()
                             ? "The scope has no kernels."
                             : "No rule finds anything that costs 1% of the time or more. See also: warpline idle");
    return findingTable(std::move(summary.findings), joined(notes, "\n"));
  };
  return {.command = "findings", .summary = "What to fix first", .tabulate = tabulate};
}

}  // namespace warpline
