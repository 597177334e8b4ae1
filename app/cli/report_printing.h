#pragma once

#include "app/cli/report_options.h"
#include "timeline/table/report.h"

namespace warpline {

/// The options of a command of the report registry, and how it prints: `--by`, the reports' own options, `--format`,
/// `--top` and `--with-notes`.
class ReportPrinter {
 public:
  ReportPrinter(std::string_view command, Options& options);

  [[nodiscard]] const Report& report() const;
  [[nodiscard]] TableFormat format() const { return format_.value(); }
  void print(ReportRequest request, const TextSink& sink) const;

 private:
  FormatOption format_;
  std::vector<const Report*> reports_;
  std::string by_;
  std::map<std::string, std::optional<std::string>> values_;
  std::map<std::string, std::vector<std::string>> repeatedValues_;
  std::optional<std::int64_t> top_;
  bool withNotes_ = false;
};

}  // namespace warpline
