#include "timeline/analysis/summary/summary.h"

#include <fmt/format.h>

#include "timeline/base/units.h"
#include "timeline/table/report.h"

namespace warpline {

Summary summarize(const ReportRequest& request, const Job& job) {
  Summary summary{.gpus = profileGpus(request, job)};
  for (const GpuProfile& gpu : *summary.gpus) summary.wall += gpu.wall;
  summary.findings = findingsOf(request, job);
  return summary;
}

std::string describeNoFindings(const Summary& summary) {
  constexpr double kNotableIdlePercent = 10;
  if (summary.gpus->empty()) return "The scope has no kernels.";
  const double idle = percentOf(summary.wall.withoutKernels(), summary.wall.total());
  if (idle < kNotableIdlePercent) return "No rule finds anything that costs 1% of the time or more.";
  return fmt::format(
      "The GPU was idle for {} of the time from its first kernel to its last, but no rule names a fix. The idle report "
      "has the causes.",
      formatPercent(idle));
}

Report findingReport() {
  const auto tabulate = [](const ReportRequest& request, const Job& job) {
    Summary summary = summarize(request, job);
    const std::string note = summary.findings.empty() ? describeNoFindings(summary) : "";
    return findingTable(std::move(summary.findings), note);
  };
  return {.command = "findings", .summary = "What to fix first", .tabulate = tabulate, .isSkewedByWarmUp = true};
}

}  // namespace warpline
