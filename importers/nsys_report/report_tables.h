#pragma once

#include "importers/nsys_report/report_survey.h"
#include "importers/sqlite/table_source.h"

namespace warpline {

/// An Nsight Systems report as the tables of its export. Their rows wait on disk, so memory does not grow with their
/// number.
class ReportTables final : public TableSource {
 public:
  /// Reads the report as surveyReport() does.
  ReportTables(const ReportFile& file, Job& job, std::optional<std::int64_t> firstRecords = {});

  [[nodiscard]] const ReportSurvey& survey() const { return survey_; }

  [[nodiscard]] bool has(std::string_view table) const override;
  [[nodiscard]] bool has(std::string_view table, std::string_view column) const override;
  [[nodiscard]] std::vector<std::string> tables() const override;
  void expect(const std::vector<std::string>& tables) override;
  void scan(std::string_view table, std::string_view columns, const RowVisitor& visit) override;

 private:
  /// Adds the rows of one of piecesOf(). Threads call it side by side.
  using Decoder = std::function<void(std::uint64_t piece, ReportFile::Buffers& buffers, RowBatch& rows)>;

  /// One for each batch that has rows of the table, as ReportSurvey lists them.
  [[nodiscard]] std::span<const std::uint64_t> piecesOf(std::string_view table) const;
  void scanBatches(std::string_view table, std::string_view types, const Decoder& decode, const RowVisitor& visit);

  const ReportFile& file_;
  Job& job_;
  ReportFacts facts_;
  ReportSurvey survey_;
  std::size_t expectedBatches_ = 0;
  std::size_t scannedBatches_ = 0;
};

}  // namespace warpline
