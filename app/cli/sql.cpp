#include "app/cli/report_options.h"
#include "timeline/sql/sql_query.h"

namespace warpline {

Action declareSql(Options& options) {
  const auto format = std::make_shared<FormatOption>(options);
  return declareRequest(options, Inputs::OneRunAndQuery, [format](const Request& request, const Console& console) {
    printTable(*runQuery(request.question, request.query, Job()), format->value(), console.out);
    return ExitStatus::Done;
  });
}

}  // namespace warpline
