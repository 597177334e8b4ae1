#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "importers/nsys_report/report_facts.h"
#include "timeline/base/job.h"
#include "timeline/model/diagnostic.h"
#include "timeline/platform/scratch.h"

namespace warpline {

/// What one pass over a report's batches has found. That pass makes every check, so that nothing is imported from a
/// report that fails one, and it keeps the rows that it has parsed.
struct ReportSurvey {
  /// PackedRows, one after the other.
  SpillFile rows;
  /// For each of reportTables(), where its PackedRows start.
  std::vector<std::vector<std::uint64_t>> piecesOfTable;
  /// A sample makes many rows, so the batches that have samples are only listed, and are unpacked again.
  std::vector<std::uint64_t> metricBatches;
  std::vector<std::uint64_t> cpuSampleBatches;
  /// The records that belong to no table, by what to call them.
  std::map<std::pair<Problem, std::string>, std::uint64_t> leftOut;
  /// From the names that Nsight Systems gives to the main threads of MPI's ranks.
  std::set<std::int64_t> ranks;
};

/// Unpacks the batches on several threads. With `firstRecords`, it keeps about that many rows of each table, from as
/// much of the report's start as can be read in a moment. Throws a MalformedMessage.
[[nodiscard]] ReportSurvey surveyReport(const ReportFile& file, const ReportFacts& facts, Job& job,
                                        std::optional<std::int64_t> firstRecords);

}  // namespace warpline
