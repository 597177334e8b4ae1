#pragma once

#include <optional>
#include <string>

#include "timeline/analysis/memory/memory_growth.h"
#include "timeline/base/job.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// What a memory snapshot says of one GPU over its whole history.
struct MemoryVerdict {
  MemoryGrowth growth;
  bool ranOut = false;
  /// The cause of its last out-of-memory error, what grows, or that nothing does.
  std::string text;
};

/// For the counter of allocated memory. O(allocations).
[[nodiscard]] MemoryVerdict memoryVerdictOf(const Trace& trace, RowId row, const Job& job);

/// For the GPU of the request's snapshots that ran out of memory, or else grows fastest, or else holds the most.
/// Nothing where a file is no snapshot.
[[nodiscard]] std::optional<std::string> verdictOnSnapshots(const ReportRequest& request, const Job& job);

}  // namespace warpline
