#pragma once

#include "tests/bench/report_writer.h"
#include "timeline/platform/file.h"

namespace warpline::test {

using bench::Proto;
using bench::ReportWriter;

/// Process 40 of smallReport(), and its thread 41.
inline constexpr std::int64_t kReportProcess = (std::int64_t{1} << 24 | 40) << 24;
inline constexpr std::int64_t kReportThread = kReportProcess | 41;

/// The report that an Nsight Systems export could have come from.
[[nodiscard]] ReportWriter reportOf(const Path& exported);

/// One record of each kind, in several batches. Its string 0 is a secret, 1 a kernel's name, and 2 that of a call.
[[nodiscard]] ReportWriter smallReport();
/// A kernel for it, with `changes` to the activity's and the launch's fields.
void addKernel(ReportWriter& report, const Proto& activityChanges = {}, const Proto& launchChanges = {});

/// A kernel, a copy and their launches; as old releases write them, with the GPU of that vendor.
[[nodiscard]] std::string smallXSpace(std::string_view vendor = "Nvidia");

}  // namespace warpline::test
