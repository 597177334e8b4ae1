#include "app/cli/report_options.h"
#include "timeline/analysis/summary/summary.h"

namespace warpline {

Action declareFindings(Options& options) {
  return declareReport(options, [](const ReportRequest& request, TableFormat format, const TextSink& sink) {
    const Summary summary = summarize(request, Job());
    if (format == TableFormat::Text && summary.isSkewedByWarmUp)
      sink("The warm-up skews these figures. To leave it out, add --without-warm-up.\n\n");
    if (format != TableFormat::Text || !summary.findings.empty())
      return printTable(*findingTable(summary.findings), format, sink);
    sink(summary.gpus->empty() ? "The scope has no kernels.\n"
                               : "No rule finds anything that costs 1% of the time or more. See also: warpline idle\n");
  });
}

}  // namespace warpline
