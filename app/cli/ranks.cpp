#include "app/cli/report_options.h"
#include "timeline/analysis/ranks/rank_table.h"

namespace warpline {

Action declareRanks(Options& options) {
  return declareReport(options, [](const ReportRequest& request, TableFormat format, const TextSink& sink) {
    const TablePtr table = rankTable(request, Job());
    if (format == TableFormat::Text) sink(describeRanks(*table) + "\n\n");
    printTable(*table, format, sink);
  });
}

}  // namespace warpline
