#include "app/cli/report_options.h"
#include "timeline/analysis/statistics/call_stats.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/statistics/memory_stats.h"
#include "timeline/analysis/statistics/range_stats.h"

namespace warpline {

Action declareStats(Options& options) {
  return declareTables(options, {{"kernel", kernelTable},
                                 {"config", configurationTable},
                                 {"api", apiTable},
                                 {"memory", memoryTable},
                                 {"range", rangeTable}});
}

}  // namespace warpline
