#include "app/cli/report_options.h"
#include "timeline/analysis/summary/trace_info.h"
#include "timeline/base/text.h"

namespace warpline {

Action declareInfo(Options& options) {
  const auto print = [](const ReportRequest& request, TableFormat format, const TextSink& sink) {
    Document info = traceInfo(request, Job());
    if (format == TableFormat::Text)
      printWarmUpHint(request, [&info](std::string_view hint) { info.lead += "\n" + std::string(trimmed(hint)); });
    writeDocument(info, format, sink);
  };
  return declareReport(options, print, Warnings::InReport);
}

}  // namespace warpline
