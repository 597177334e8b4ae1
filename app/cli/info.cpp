#include "app/cli/report_options.h"
#include "timeline/analysis/summary/trace_info.h"

namespace warpline {

Action declareInfo(Options& options) {
  const auto print = [](const ReportRequest& request, TableFormat format, const TextSink& sink) {
    if (format == TableFormat::Text) printWarmUpHint(request, sink);
    writeDocument(traceInfo(request, Job()), format, sink);
  };
  return declareReport(options, print, Warnings::InReport);
}

}  // namespace warpline
