#pragma once

#include <map>
#include <string>
#include <vector>

#include "timeline/analysis/idle/gpu_profile.h"

namespace warpline {

/// One rank's part in a collective. It is stored as it is, so it must have no padding.
struct RankCollective {
  /// On the rank's own clock.
  TimeRange span;
  EventId kernel = EventId::None;
  std::uint32_t unused = 0;
};

/// By communicator, and then by start.
using CollectiveLists = std::map<std::string, std::vector<RankCollective>>;

struct RankTotals {
  WallSplit wall;
  /// Of all its communication kernels, whether compute hides them or not.
  Duration communication;
};

/// All that fitting clocks, finding the straggler and the table of ranks need of one whole trace.
struct RankSummary {
  CollectiveLists collectives;
  RankTotals totals;
};

[[nodiscard]] RankSummary summarizeRank(const std::shared_ptr<const Trace>& trace, const Job& job);
/// Installs a stored summary, so that collectivesOf() and rankTotalsOf() need not read the events. Call it before them.
void adoptRankSummary(const Trace& trace, RankSummary summary);

/// Kept with the trace. A file counts as one rank, so of several GPUs only the first that communicates does.
[[nodiscard]] const CollectiveLists& collectivesOf(const Trace& trace, const Job& job);
/// One for each trace.
[[nodiscard]] std::vector<RankTotals> rankTotalsOf(const ReportRequest& request, const Job& job);

}  // namespace warpline
