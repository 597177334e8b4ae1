#pragma once

#include <vector>

#include "timeline/analysis/ranks/collective_reader.h"
#include "timeline/query/event_group.h"
#include "timeline/table/event_facts.h"
#include "timeline/table/table.h"

namespace warpline {

/// The communication kernels of one operation, size and group.
struct CollectiveGroup : CollectiveCall {
  std::int64_t count = 0;
  Duration total;
  Duration shortest{kAllTime.end.ns};
  /// Of that, what the rank that joined last took; only where all of them pair up with other ranks.
  std::optional<Duration> transfer = Duration();
  /// Of the total, the time in which another kernel computed on the same GPU.
  Duration hidden;
  RowTarget target;

  [[nodiscard]] std::optional<double> busBytesPerSecond() const;
};

/// Heaviest first. O(collectives × streams × log n).
[[nodiscard]] std::vector<CollectiveGroup> collectiveGroupsOf(const ReportRequest& request, const Job& job);
[[nodiscard]] TablePtr collectiveTable(const ReportRequest& request, const Job& job);

/// For a communication kernel: its operation and size, and links to the same collective on other ranks.
[[nodiscard]] std::vector<Fact> collectiveFactsOf(const ReportRequest& request, EventRef kernel, const Job& job);

}  // namespace warpline
