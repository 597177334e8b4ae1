#pragma once

#include <set>
#include <span>
#include <vector>

#include "timeline/analysis/diagnosis/evidence.h"
#include "timeline/analysis/ranks/rank_balance.h"
#include "timeline/analysis/replay/critical_path.h"
#include "timeline/query/host_functions.h"

namespace warpline {

/// A kind of host work that has a fix of its own.
struct Culprit {
  Evidence evidence;
  Duration asleep;
  /// The frames that it consists of.
  std::set<SharedName> names;
  /// The functions that its time goes to, the heaviest first.
  std::vector<HostFunction> functions;
};

/// What the host's stacks say of the program's own work on the critical path. Times are those of the whole scope.
struct HostCulprits {
  /// All of that work, with stacks or without.
  Duration all;
  Culprit loader;
  Culprit garbage;
  /// The rest, the heaviest first.
  std::vector<HostFunction> functions;
};

[[nodiscard]] inline bool isOwnHostWork(const PathSegment& segment) {
  return segment.isOwnWork && (segment.kind == PathKind::Host || segment.kind == PathKind::Call);
}

/// The other ranks wait for a straggler's host work, and a rule of its own names that.
[[nodiscard]] inline bool isOfStraggler(const RankBalance& ranks, TraceId trace) {
  return ranks.straggler && std::ranges::count(ranks.straggler->files, trace) > 0;
}

[[nodiscard]] HostCulprits hostCulpritsOf(const TraceSet& traces, const DependencyGraph& graph,
                                          std::span<const PathSegment> path, const RankBalance& ranks, const Job& job);

}  // namespace warpline
