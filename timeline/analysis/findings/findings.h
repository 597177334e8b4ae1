#pragma once

#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/table/table.h"

namespace warpline {

/// Something that may be worth fixing.
struct Finding {
  std::string_view code;
  std::string message;
  std::string_view advice;
  /// The most that fixing it could save; 0 for a notice.
  Duration cost;
  /// That as a share of the time from the scope's first kernel to its last, or of its ranges if those are longer; with
  /// the copies before and after.
  double costPercent = 0;
  RowTarget target;
};

/// Costliest first. With several GPUs, each finding is that of the GPU where it costs the most.
[[nodiscard]] std::vector<Finding> findingsOf(const ReportRequest& request, const Job& job);

[[nodiscard]] TablePtr findingTable(std::vector<Finding> findings, std::string note = {});

}  // namespace warpline
