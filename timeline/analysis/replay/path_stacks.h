#pragma once

#include <functional>
#include <span>

#include "timeline/analysis/replay/critical_path.h"
#include "timeline/query/host_stacks.h"

namespace warpline {

inline constexpr std::string_view kNoHostDetail =
    "The trace has no detail on the host's work. To get it, use “warpline record -- COMMAND”.";

/// The span is on the shared clock.
using HostVisitor = std::function<void(TraceId, const HostStack&, TimeRange)>;

[[nodiscard]] bool hasHostStacks(const TraceSet& traces);

/// Visits the stacks of those segments that lie on a thread, but for the profiler's.
void forEachStackOn(const TraceSet& traces, std::span<const PathSegment> segments, const Job& job,
                    const HostVisitor& visit);

/// Visits the stacks of all threads in the scope.
void forEachStackIn(const ReportRequest& request, const Job& job, const HostVisitor& visit);

/// The critical path that host stacks are judged by. Null where nothing ran on a GPU, or where the graph is unreliable.
[[nodiscard]] PathPtr pathForHost(const ReportRequest& request, const Job& job);

}  // namespace warpline
