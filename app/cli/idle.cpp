#include "app/cli/report_options.h"
#include "timeline/analysis/idle/idle_table.h"

namespace warpline {

Action declareIdle(Options& options) {
  return declareTables(options, {{"cause", idleTable}, {"subject", idleSubjectTable}, {"gap", gapTable}});
}

}  // namespace warpline
