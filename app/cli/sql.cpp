#include "app/cli/report_options.h"
#include "timeline/sql/sql_query.h"

namespace warpline {

Action declareSql(Options& options) {
  const auto format = std::make_shared<FormatOption>(options);
  return declareTraceCommand(options, Inputs::OneRunAndQuery,
                             [format](const Invocation& invocation, const Console& console) {
                               TableStream stream(format->value(), console.out);
                               streamQuery(invocation.request, invocation.query, Job(), [&](const Table& rows) {
                                 stream.append(rows, wholeTable(rows, format->value()), Job());
                                 console.flush();
                               });
                               stream.finish();
                               if (format->value() == TableFormat::Json) console.out("\n");
                               return ExitStatus::Done;
                             });
}

}  // namespace warpline
