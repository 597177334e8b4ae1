#pragma once

#include "importers/nsys_report/report_survey.h"
#include "importers/sqlite/table_source.h"

namespace warpline {

/// An Nsight Systems report as the tables of its export. Each scan of events unpacks anew the batches that hold some,
/// a few at a time, so memory does not grow with their number.
class ReportTables final : public TableSource {
 public:
  /// Checks the whole report, and throws a MalformedMessage if it fails.
  ReportTables(const ReportFile& file, Job& job);

  [[nodiscard]] const ReportSurvey& survey() const { return survey_; }

  [[nodiscard]] bool has(std::string_view table) const override;
  [[nodiscard]] bool has(std::string_view table, std::string_view column) const override;
  [[nodiscard]] std::vector<std::string> tables() const override;
  void expect(const std::vector<std::string>& tables) override;
  void scan(std::string_view table, std::string_view columns, const RowVisitor& visit) override;

 private:
  /// Adds the rows of one batch's message. Threads call it side by side.
  using Decoder = std::function<void(std::string_view message, RowBatch& rows)>;

  [[nodiscard]] std::vector<std::size_t> batchesOf(std::string_view table) const;
  void scanBatches(std::string_view table, std::string_view types, const Decoder& decode, const RowVisitor& visit);

  const ReportFile& file_;
  Job& job_;
  ReportFacts facts_;
  ReportSurvey survey_;
  std::size_t expectedBatches_ = 0;
  std::size_t scannedBatches_ = 0;
};

}  // namespace warpline
