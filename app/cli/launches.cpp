#include "app/cli/report_options.h"
#include "timeline/analysis/launches/launch_table.h"

namespace warpline {

Action declareLaunches(Options& options) {
  return declareReport(options, [](const Question& question, TableFormat format, const TextSink& sink) {
    printTable(*launchTable(question, Job()), format, sink);
  });
}

}  // namespace warpline
