#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/analysis/ranks/rank_list.h"
#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// How one rank fares in the collectives of a scope.
struct RankWaits {
  /// In collectives, before the last rank had joined. Unknown where none of its collectives pair up.
  std::optional<Duration> waiting;
  /// Of that, in sends and receives.
  Duration forNeighbors;
  std::int64_t timesLast = 0;
  /// Its longest wait.
  RowTarget target;
};

/// The rank that the others keep waiting for, or the few that are about as slow as each other.
struct Straggler {
  /// Positions among the Ranks, the slowest first.
  std::vector<std::size_t> ranks;
  std::vector<TraceId> files;
  /// "Rank 2", "Rank 2 and rank 5", or "Host node-b".
  std::string title;
  /// Whether the title is a plural.
  bool areSeveral = false;
  std::int64_t timesLast = 0;
  /// How much longer than it the median rank waits.
  Duration cost;
  /// What it did meanwhile, such as "Each step, it spent 78.00 ms longer in “load” than rank 1."
  std::string reason;
  RowTarget target;
};

struct RankBalance {
  /// One for each of the Ranks.
  std::vector<RankWaits> ranks;
  /// Those that all members of their communicator have in the scope.
  std::int64_t collectives = 0;
  /// Whether any waiting was worked out from durations, for lack of a common clock.
  bool usesDurations = false;
  std::optional<Straggler> straggler;
};

/// O(collectives), and for a straggler the ranges of two ranks. The results of recent scopes are kept with the traces.
[[nodiscard]] RankBalance rankBalanceOf(const ReportRequest& request, const Job& job);

/// For a balance that has one: who it is, how often it came last, and why.
[[nodiscard]] std::string describeStraggler(const RankBalance& balance);

}  // namespace warpline
