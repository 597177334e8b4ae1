#pragma once

#include <string>
#include <vector>

#include "timeline/analysis/diagnosis/diagnosis.h"
#include "timeline/analysis/statistics/kernel_stats.h"

namespace warpline {

/// What the verdict, the Findings tab, an HTML report and `info` are made of.
struct RunOverview {
  Diagnosis diagnosis;
  /// What describePart() says.
  std::string part;
};

/// For the narrowed form of the request.
[[nodiscard]] RunOverview overviewOf(const ReportRequest& asked, const Job& job);

/// Added over the GPUs.
[[nodiscard]] WallSplit wallOf(const std::vector<GpuProfile>& gpus);

inline constexpr std::string_view kNoFindings = "Warpline knows of no fix that would save 1% of the time.";

/// What a fix gains, as a figure and as the words under that: "34%" and "predicted".
struct GainText {
  std::string figure;
  std::string basis;
};
[[nodiscard]] GainText gainTextOf(const Finding& finding);

/// One line for a list of traces: "8.30 ms a step · 4,070 kernels · limited by launches".
[[nodiscard]] std::string keyFiguresOf(const TraceSet& traces, const Diagnosis& diagnosis);

}  // namespace warpline
