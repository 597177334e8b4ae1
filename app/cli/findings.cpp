#include "app/cli/report_options.h"
#include "timeline/analysis/summary.h"

namespace warpline {

Action declareFindings(Options& options) {
  return declareReport(options, [](const Question& question, TableFormat format, const TextSink& sink) {
    const TablePtr table = findingTable(summarize(question, Job()).findings);
    if (format == TableFormat::Text && table->rowCount() == 0)
      return sink("Nothing was found that costs 1% of the time or more.\n");
    printTable(*table, format, sink);
  });
}

}  // namespace warpline
