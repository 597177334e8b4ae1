#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

enum class MemoryOwner : std::uint8_t { Operator, Module, Range, Line };

/// The option that gives a time to look at, in place of the peak.
inline constexpr std::string_view kMemoryTimeOption = "at";

/// What was alive at the scope's peak, on the GPU where that is highest, by what allocated it. The note gives the peak,
/// what was reserved, and the growth from step to step. Only a memory snapshot knows lines, and it knows nothing
/// else, so its table is always by line, and of its last out-of-memory error if the scope has one. O(allocations).
[[nodiscard]] TablePtr liveMemoryTable(const ReportRequest& request, MemoryOwner owner, const Job& job);

template <MemoryOwner Owner>
TablePtr liveMemoryBy(const ReportRequest& request, const Job& job) {
  return liveMemoryTable(request, Owner, job);
}

}  // namespace warpline
