#pragma once

#include <optional>
#include <vector>

#include "timeline/counters/kernel_verdict.h"
#include "timeline/counters/measured_kernels.h"
#include "timeline/table/event_field.h"

namespace warpline {

/// A measured kernel with its verdict.
struct JudgedKernel {
  const MeasuredKernel* measured = nullptr;
  KernelShape shape;
  KernelVerdict verdict;
  /// Its full name, if the trace has launches of it with times.
  std::string tracedName;

  [[nodiscard]] const KernelCounters& counters() const { return measured->counters; }
};

/// For a launch of `trace` that `measured` stands for, which may be its own.
[[nodiscard]] JudgedKernel judge(const MeasuredKernel& measured, const Trace& trace, const Launch& launch,
                                 std::optional<ComputeCapability> assumedGpu);
/// Nothing unless the event is a kernel or a measured launch whose configuration has counters.
[[nodiscard]] std::optional<JudgedKernel> judgedKernelOf(const ReportRequest& request, EventRef event);

/// The columns of the table of counters.
[[nodiscard]] std::vector<Field<JudgedKernel>> counterColumns();
/// The same, as fields of kernels.
[[nodiscard]] std::vector<EventField> counterFields();

}  // namespace warpline
