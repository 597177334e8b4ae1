#include "app/cli/report_options.h"
#include "timeline/analysis/steps/step_table.h"

namespace warpline {

Action declareSteps(Options& options) {
  return declareReport(options, [](const ReportRequest& request, TableFormat format, const TextSink& sink) {
    const TablePtr table = stepTable(request, Job());
    if (format == TableFormat::Text && table->rowCount() == 0)
      return sink("No step repeats here. Mark each step with an NVTX range, or with PyTorch's record_function.\n");
    printTable(*table, format, sink);
  });
}

}  // namespace warpline
