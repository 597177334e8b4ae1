#pragma once

#include <cstdint>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"

namespace warpline {

/// The calls between the start and the end of a graph's capture. They launch nothing, and name no kernel.
struct CapturedGraph {
  RowId process = RowId::None;
  Time end;
  /// A stream waited for another, so the kernels need not run in the order of their calls.
  bool hasBranches = false;
  /// One for each kernel, by start.
  std::vector<EventId> calls;
  /// For each of the calls, a position in LaunchSites::sites.
  std::vector<std::uint32_t> sites;
};

/// By end within each process, and without their sites. Captures that overlap in a process are left out, since their
/// calls cannot be told apart. O(calls) for a trace that has a capture, and else O(names).
[[nodiscard]] std::vector<CapturedGraph> findCapturedGraphs(const Trace& trace, const Job& job);

/// The kernels of one launch of a graph.
struct GraphReplay {
  EventId call = EventId::None;
  std::vector<EventId> kernels;
  /// They are in the order in which their nodes were made. Otherwise they ran on one stream, and are by start.
  bool isInNodeOrder = false;
};

/// Replays whose kernels can be put in neither order are left out. O(kernels × log).
[[nodiscard]] std::vector<GraphReplay> findGraphReplays(const Trace& trace, const Job& job);

}  // namespace warpline
