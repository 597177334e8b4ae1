#pragma once

#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/analysis/replay/change.h"
#include "timeline/table/table.h"

namespace warpline {

/// Something that may be worth fixing.
struct Finding {
  std::string_view code;
  std::string message;
  std::string_view advice;
  /// What the replay of `changes` saves. Without those, the most that fixing it could save; 0 for a notice.
  Duration cost;
  /// That as a share of the replayed time. Without changes, of the time from the scope's first kernel to its last, or
  /// of its ranges if those are longer; with the copies before and after.
  double costPercent = 0;
  RowTarget target;
  /// The fix. Empty where it cannot be replayed, or the trace cannot support a replay.
  Changes changes;
  /// Where in the user's code its evidence lies. Empty, and 0, where the trace does not tell.
  std::string sourceFile;
  int line = 0;
};

/// Costliest first. With several GPUs, each finding is that of the GPU where it costs the most.
[[nodiscard]] std::vector<Finding> findingsOf(const ReportRequest& request, const Job& job);

[[nodiscard]] TablePtr findingTable(std::vector<Finding> findings, std::string note = {});

}  // namespace warpline
