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
  /// 1 for a send to a known rank, which may end before its receive begins, since NCCL buffers small messages.
  std::uint32_t isSend = 0;
};

/// By communicator and GPU, and then by start. A kernel with several sends and receives is listed once for each.
using CollectiveLists = std::map<std::pair<std::string, GpuId>, std::vector<RankCollective>>;

/// The name of a communicator of sends and receives starts with this.
inline constexpr std::string_view kPointToPoint = "point to point\n";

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

/// Kept with the trace.
[[nodiscard]] const CollectiveLists& collectivesOf(const Trace& trace, const Job& job);
/// One for each of the Ranks.
[[nodiscard]] std::vector<RankTotals> rankTotalsOf(const ReportRequest& request, const Job& job);

}  // namespace warpline
