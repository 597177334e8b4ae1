#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "timeline/analysis/replay/replay.h"
#include "timeline/query/matches.h"

namespace warpline {

/// What a stretch of the critical path is spent on.
enum class PathKind : std::uint8_t {
  Kernel,
  Communication,
  Copy,
  Host,
  Launch,
  Call,
  Synchronization,
  Allocation,
  Queue,
  Profiler,
  Unknown
};
inline constexpr auto kPathKindKeys =
    std::to_array<std::string_view>({"kernel", "communication", "copy", "host", "launch", "call", "synchronization",
                                     "allocation", "queue", "profiler", "unknown"});

struct PathSegment {
  /// On the shared clock.
  TimeRange span;
  /// The work or call. For host work, its innermost range or operator, if it has one.
  EventRef event;
  /// The stream or thread that it lies on.
  RowId row = RowId::None;
  PathKind kind = PathKind::Unknown;
  /// It was reached through an inferred edge.
  bool isInferred = false;
  /// See Edge::isOwnWork.
  bool isOwnWork = false;
};

/// The chain of events that each held up the next, from the start of a scope to its end.
struct CriticalPath {
  GraphPtr graph;
  /// In order. They cover the graph's span exactly.
  std::vector<PathSegment> segments;

  /// Those that reach into `time`. O(log n).
  [[nodiscard]] std::span<const PathSegment> during(TimeRange time) const;
};

using PathPtr = std::shared_ptr<const CriticalPath>;

/// As it was measured. The paths of recent scopes are kept with the traces.
[[nodiscard]] PathPtr criticalPathOf(const ReportRequest& request, GraphSize size, const Job& job);

/// The segments of a replay, in which host work is not split by its ranges.
[[nodiscard]] std::vector<PathSegment> pathOfReplay(const TraceSet& traces, const DependencyGraph& graph,
                                                    const Delays& delays, std::span<const Time> times, const Job& job);

/// A kernel's short name, a call's name, or the family of a range.
[[nodiscard]] std::string_view nameOf(const TraceSet& traces, const PathSegment& segment);

/// For each kernel that is on the path, its time there; estimated, where the scope is sampled. Nothing where the graph
/// is unreliable.
[[nodiscard]] std::optional<std::map<SharedName, Duration>> kernelTimesOnPath(const ReportRequest& request,
                                                                              const Job& job);

/// The calls and the GPU work that are on the path.
[[nodiscard]] Matches eventsOnPath(const TraceSet& traces, const CriticalPath& path);

/// How one event bears on the end of the scope.
struct PathPosition {
  /// Its own time on the path; for a range, that of its thread and of the work that it launched.
  Duration onPath;
  /// How much longer it could take without the end coming later.
  Duration slack;
};

/// Nothing for an event outside the scope, or where the graph is unreliable. For an event outside the steady steps or
/// their sample, it is about a stretch of the run around the event. O(nodes).
[[nodiscard]] std::optional<PathPosition> positionOf(const ReportRequest& request, EventRef event, const Job& job);

}  // namespace warpline
