#include "app/cli/report_options.h"
#include "timeline/analysis/launches/launch_table.h"

namespace warpline {

Action declareLaunches(Options& options) {
  return declareReport(options, [](const ReportRequest& request, TableFormat format, const TextSink& sink) {
    printTable(*launchTable(request, Job()), format, sink);
  });
}

}  // namespace warpline
