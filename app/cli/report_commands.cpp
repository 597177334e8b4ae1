#include <algorithm>

#include "app/cli/report_printing.h"
#include "timeline/analysis/reports.h"

namespace warpline {
namespace {

Action declareReportCommand(const Report& report, Options& options) {
  if (report.isComparison) return declareDiff(options);
  const auto printer = std::make_shared<ReportPrinter>(report.command, options);
  const auto serve = [printer](const Invocation& invocation, const Console& console) {
    printer->print(invocation.request, console.out);
    return ExitStatus::Done;
  };
  return declareTraceCommand(options, Inputs::OneRun, serve,
                             report.command == "info" ? Warnings::InReport : Warnings::Printed);
}

}  // namespace

std::vector<Command> reportCommands() {
  std::vector<Command> commands;
  for (const Report& report : reports()) {
    if (std::ranges::count(commands, report.command, &Command::name) > 0) continue;
    commands.push_back({report.command, report.summary,
                        [&report](Options& options) { return declareReportCommand(report, options); }});
  }
  return commands;
}

}  // namespace warpline
