#include "app/cli/report_options.h"
#include "timeline/analysis/call_stats.h"
#include "timeline/analysis/kernel_stats.h"
#include "timeline/analysis/memory_stats.h"
#include "timeline/analysis/range_stats.h"

namespace warpline {

Action declareStats(Options& options) {
  return declareTables(options, {{"kernel", kernelTable},
                                 {"config", configurationTable},
                                 {"api", apiTable},
                                 {"memory", memoryTable},
                                 {"range", rangeTable}});
}

}  // namespace warpline
