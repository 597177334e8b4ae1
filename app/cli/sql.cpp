#include "app/cli/report_options.h"
#include "timeline/sql/sql_query.h"

namespace warpline {

Action declareSql(Options& options) {
  const auto format = std::make_shared<FormatOption>(options);
  return declareTraceCommand(
      options, Inputs::OneRunAndQuery, [format](const Invocation& invocation, const Console& console) {
        printTable(*runQuery(invocation.request, invocation.query, Job()), format->value(), console.out);
        return ExitStatus::Done;
      });
}

}  // namespace warpline
