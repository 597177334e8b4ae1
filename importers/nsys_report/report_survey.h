#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "importers/nsys_report/report_facts.h"
#include "timeline/base/job.h"
#include "timeline/model/diagnostic.h"

namespace warpline {

/// What one pass over all of a report's batches has found. That pass makes every check, so that nothing is read from a
/// report that fails one, and tells later passes which batches they may skip.
struct ReportSurvey {
  /// In place of a position in reportTables(), for the samples of GPU metrics.
  static constexpr std::size_t kMetrics = 63;
  /// The same for CPU samples, which fill two tables.
  static constexpr std::size_t kCpuSamples = 62;

  /// For each batch, a bit for each table that it has rows of.
  std::vector<std::uint64_t> tablesOfBatch;
  /// The records that belong to no table, by what to call them.
  std::map<std::pair<Problem, std::string>, std::uint64_t> leftOut;
  /// From the names that Nsight Systems gives to the main threads of MPI's ranks.
  std::set<std::int64_t> ranks;
};

/// Unpacks the batches on several threads. Throws a MalformedMessage.
[[nodiscard]] ReportSurvey surveyReport(const ReportFile& file, const ReportFacts& facts, Job& job);

}  // namespace warpline
