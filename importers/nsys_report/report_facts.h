#pragma once

#include <array>
#include <map>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "importers/nsys_report/report_file.h"

namespace warpline {

/// A table that is small, or held in memory anyway. Its texts are views of the ReportFile.
struct HeldTable {
  /// std::monostate is NULL.
  using Cell = std::variant<std::monostate, std::int64_t, std::string_view>;

  std::vector<std::string_view> columns;
  /// Row after row.
  std::vector<Cell> cells;
};

/// Where the metrics lie in the samples of one GPU.
struct MetricLayout {
  struct Place {
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };

  std::vector<Place> metrics;
  /// What a sample needs to hold them all.
  std::size_t sampleBytes = 0;
};

/// What the frames around a report's batches say.
struct ReportFacts {
  /// By the names that the export gives them. None is empty.
  std::map<std::string_view, HeldTable> tables;
  /// By type id. A layout without metrics describes samples that hold nothing.
  std::map<std::int64_t, MetricLayout> metricLayouts;
  /// The process, context and device of each context that is listed. Sorted.
  std::vector<std::array<std::int64_t, 3>> contexts;
  std::int64_t strings = 0;
  /// Of the recording, in nanoseconds.
  std::optional<std::int64_t> length;
};

/// Throws a MalformedMessage.
[[nodiscard]] ReportFacts readReportFacts(const ReportFile::Frames& frames);

}  // namespace warpline
