#include "app/cli/report_printing.h"

#include <fmt/format.h>

#include "timeline/analysis/reports.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

std::string jsonTime(Time time) {
  return time == kAllTime.start || time == kAllTime.end ? "null" : std::to_string(time.ns);
}

TablePtr firstRows(const TablePtr& table, std::size_t count) {
  return count >= table->rowCount() ? table : excerptOf(table, count, {});
}

}  // namespace

AnswerOptions::AnswerOptions(Options& options) : format_(options) {
  options.integer("--top", top_, "Only the first rows, so many");
  options.flag("--with-notes", withNotes_, "Make JSON an object with the scope, the notes and the rows");
}

std::size_t AnswerOptions::top() const { return static_cast<std::size_t>(top_.value_or(kAllTime.end.ns)); }

void AnswerOptions::begin(const TextSink& sink) const {
  if (top_ && *top_ < 0) throw InputError("--top takes a number of rows, from 0 up.");
  if (withNotes_ && format() == TableFormat::Csv)
    throw InputError("CSV has no place for notes.", "Use --with-notes with --format json.");
  if (isWrapped()) sink("{\"rows\": ");
}

void AnswerOptions::end(const ReportRequest& request, const std::string& part, const std::string& note,
                        const TextSink& sink) const {
  if (!isWrapped()) return;
  std::vector<std::string> notes;
  for (const std::string_view line : split(note, '\n')) {
    if (!line.empty()) notes.push_back(jsonString(line));
  }
  for (const std::string& warning : warningsAbout(*request.traces)) notes.push_back(jsonString(toValidUtf8(warning)));
  const TimeRange time = request.scope.time;
  sink(fmt::format(",\n\"scope\": {{\"from_ns\": {}, \"to_ns\": {}, \"description\": {}}},\n\"notes\": [{}]}}\n",
                   jsonTime(time.start), jsonTime(time.end), part.empty() ? "null" : jsonString(part),
                   joined(notes, ", ")));
}

ReportPrinter::ReportPrinter(std::string_view command, Options& options) : answer_(options) {
  std::vector<std::string> choices;
  for (const Report& report : reports()) {
    if (report.command != command) continue;
    reports_.push_back(&report);
    choices.emplace_back(report.by);
    for (const ReportOption& option : report.options) {
      const std::string name(option.name);
      if (option.isRepeatable) {
        options.texts("--" + name, std::string(option.valueName), repeatedValues_[name], std::string(option.help));
      } else if (!values_.contains(name)) {
        options.text("--" + name, std::string(option.valueName), values_[name], std::string(option.help));
      }
    }
  }
  by_ = choices.front();
  if (choices.size() > 1) options.choice("--by", by_, choices, "What to group by");
}

const Report& ReportPrinter::report() const { return **std::ranges::find(reports_, by_, &Report::by); }

void ReportPrinter::print(ReportRequest request, const TextSink& sink) const {
  for (const auto& [name, value] : values_) request.options[name] = value.value_or("");
  for (const auto& [name, values] : repeatedValues_) {
    if (!values.empty()) request.options[name] = joined(values, "\n");
  }
  const Job job;
  request = requestFor(report(), request, job);
  const std::string part = report().isJudgment ? describePart(request, job) : "";
  const std::size_t top = answer_.top();
  Document document =
      report().describe != nullptr ? report().describe(request, job) : Document{report().tabulate(request, job)};
  const std::string note = document.fields->note();
  const bool isWrapped = answer_.isWrapped();
  std::string cut;
  answer_.begin(sink);
  if (format() == TableFormat::Text && !part.empty())
    sink(part + (note.empty() || report().describe != nullptr ? "\n\n" : "\n"));

  if (report().describe != nullptr) {
    for (Document::Section& section : document.sections) section.table = firstRows(section.table, top);
    if (isWrapped) sink("[");
    writeDocument(document, format(), sink);
    if (isWrapped) sink("]");
  } else if (format() == TableFormat::Text && document.fields->rowCount() == 0) {
    sink((note.empty() ? "The scope has none." : note) + "\n");
  } else {
    if (format() == TableFormat::Text && !note.empty()) sink(note + "\n\n");
    printTable(*firstRows(document.fields, top), format(), sink);
    if (const std::size_t rows = document.fields->rowCount(); rows > top)
      cut = fmt::format("These are the first {} of {}.\n", formatCount(static_cast<std::int64_t>(top)),
                        formatCount(static_cast<std::int64_t>(rows), "row"));
    if (format() == TableFormat::Text) sink(cut);
  }
  answer_.end(request, part, note + "\n" + cut, sink);
}

}  // namespace warpline
