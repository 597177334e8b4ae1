#pragma once

#include "app/cli/report_options.h"
#include "timeline/table/report.h"

namespace warpline {

/// `--format`, `--top` and `--with-notes`, which the reports and `sql` take.
class AnswerOptions {
 public:
  explicit AnswerOptions(Options& options);

  [[nodiscard]] TableFormat format() const { return format_.value(); }
  [[nodiscard]] std::size_t top() const;
  /// Call these before and after the rows. `part` describes what the scope leaves out, and `note` has a line for each
  /// note.
  void begin(const TextSink& sink) const;
  void end(const ReportRequest& request, const std::string& part, const std::string& note, const TextSink& sink) const;
  /// Whether the rows stand in an object with the notes.
  [[nodiscard]] bool isWrapped() const { return withNotes_ && format() == TableFormat::Json; }

 private:
  FormatOption format_;
  std::optional<std::int64_t> top_;
  bool withNotes_ = false;
};

/// The options of a command of the report registry, and how it prints: `--by`, the reports' own options, and those
/// above.
class ReportPrinter {
 public:
  ReportPrinter(std::string_view command, Options& options);

  [[nodiscard]] const Report& report() const;
  [[nodiscard]] TableFormat format() const { return answer_.format(); }
  void print(ReportRequest request, const TextSink& sink) const;

 private:
  AnswerOptions answer_;
  std::vector<const Report*> reports_;
  std::string by_;
  std::map<std::string, std::optional<std::string>> values_;
  std::map<std::string, std::vector<std::string>> repeatedValues_;
};

}  // namespace warpline
