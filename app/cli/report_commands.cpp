#include <algorithm>
#include <map>

#include "app/cli/report_options.h"
#include "timeline/analysis/reports.h"

namespace warpline {
namespace {

void printReport(const Table& table, TableFormat format, const TextSink& sink) {
  if (format != TableFormat::Text) return printTable(table, format, sink);
  const std::string note = table.note();
  if (table.rowCount() == 0) return sink((note.empty() ? "The scope has none." : note) + "\n");
  if (!note.empty()) sink(note + "\n\n");
  printTable(table, format, sink);
}

Action declareReportCommand(std::string_view command, Options& options) {
  struct Given {
    std::string by;
    std::map<std::string, std::optional<std::string>> values;
  };
  const auto given = std::make_shared<Given>();
  std::map<std::string, const Report*> choices;
  std::vector<std::string> names;
  for (const Report& report : reports()) {
    if (report.command != command) continue;
    choices[names.emplace_back(report.by)] = &report;
    for (const ReportOption& option : report.options) {
      if (const auto [entry, isNew] = given->values.try_emplace(std::string(option.name)); isNew)
        options.text("--" + entry->first, std::string(option.valueName), entry->second, std::string(option.help));
    }
  }
  given->by = names.front();
  if (names.size() > 1) options.choice("--by", given->by, names, "What to group by");
  return declareReport(options, [given, choices](ReportRequest request, TableFormat format, const TextSink& sink) {
    for (const auto& [name, value] : given->values) request.options[name] = value.value_or("");
    const Report& report = *choices.at(given->by);
    if (report.isSkewedByWarmUp && format == TableFormat::Text) printWarmUpHint(request, sink);
    printReport(*report.tabulate(request, Job()), format, sink);
  });
}

}  // namespace

std::vector<Command> reportCommands() {
  std::vector<Command> commands;
  for (const Report& report : reports()) {
    if (std::ranges::count(commands, report.command, &Command::name) > 0) continue;
    commands.push_back({report.command, report.summary,
                        [&report](Options& options) { return declareReportCommand(report.command, options); }});
  }
  return commands;
}

}  // namespace warpline
