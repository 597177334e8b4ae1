#include <utility>

#include "app/cli/report_printing.h"
#include "timeline/sql/sql_query.h"

namespace warpline {
namespace {

ExitStatus printQuery(const AnswerOptions& answer, const Invocation& invocation, const Console& console) {
  const TableFormat format = answer.format();
  TableStream stream(format, console.out);
  std::size_t room = answer.top();
  bool hasBegun = false;
  std::string cut;
  try {
    streamQuery(invocation.request, invocation.query, Job(), [&](const Table& rows) {
      // A query with a mistake prints nothing.
      if (!std::exchange(hasBegun, true)) answer.begin(console.out);
      TablePart part = wholeTable(rows, format);
      part.rowCount = std::min(part.rowCount, room);
      room -= part.rowCount;
      stream.append(rows, part, Job());
      console.flush();
      if (part.rowCount < rows.rowCount()) throw Canceled();
    });
  } catch (const Canceled&) {
    cut = "The query has more rows than these.\n";
  }
  stream.finish();
  if (format == TableFormat::Json) console.out("\n");
  if (format == TableFormat::Text) console.out(cut);
  answer.end(invocation.request, "", cut, console.out);
  return ExitStatus::Done;
}

}  // namespace

Action declareSql(Options& options) {
  const auto answer = std::make_shared<AnswerOptions>(options);
  return declareTraceCommand(options, Inputs::OneRunAndQuery,
                             [answer](const Invocation& invocation, const Console& console) {
                               return printQuery(*answer, invocation, console);
                             });
}

}  // namespace warpline
