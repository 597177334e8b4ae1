#pragma once

#include "timeline/analysis/statistics/duration_fields.h"

namespace warpline {

/// A kernel, or one of its configurations, with the spans of what its launches use.
struct KernelRow : GroupRecord {
  /// Set in the row of a configuration.
  const Launch* launch = nullptr;
  TraceId launchTrace{};
  /// The part of its total in which its launches had started early, and only waited. See EarlyStarts.
  Duration waiting;
  ValueSpan registers;
  ValueSpan sharedBytes;
  /// Empty where no launch is known to have any.
  ValueSpan localBytes;
  ValueSpan localPoolKibibytes;
  ValueSpan gridBlocks;
  ValueSpan occupancy;
  ValueSpan gridOccupancy;
  bool isLimitedByGrid = false;
  std::vector<std::string> limiters;
  std::vector<std::string> limitedBy;

  [[nodiscard]] Duration ownTime() const { return durations.total - waiting; }
  void include(const Trace& trace, const Launch& used, std::optional<ComputeCapability> assumedGpu);
};

[[nodiscard]] std::vector<Field<KernelRow>> kernelFields(const ReportRequest& request, const Job& job);
/// The rows of kernelTable().
[[nodiscard]] std::vector<KernelRow> kernelRows(const ReportRequest& request, const Job& job);
/// Those rows, and after them their configurations as their children, each heaviest first.
[[nodiscard]] std::vector<KernelRow> kernelRowsWithConfigurations(const ReportRequest& request, const Job& job);

/// One row for each full name, heaviest first. For the whole of one trace it reads no events.
[[nodiscard]] TablePtr kernelTable(const ReportRequest& request, const Job& job);
/// One row for each kernel and launch configuration, heaviest first.
[[nodiscard]] TablePtr configurationTable(const ReportRequest& request, const Job& job);

/// Whether two launches of a kernel have the same grid, block, cluster, registers and shared memory.
[[nodiscard]] bool isSameConfiguration(const Launch& a, const Launch& b);

}  // namespace warpline
