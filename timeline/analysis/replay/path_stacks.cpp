#include "timeline/analysis/replay/path_stacks.h"

#include <algorithm>
#include <optional>

#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/table/report.h"

namespace warpline {

bool hasHostStacks(const TraceSet& traces) {
  return hasEventsOn<RowKind::Samples>(traces) || hasEventsOn<RowKind::Python>(traces);
}

void forEachStackOn(const TraceSet& traces, std::span<const PathSegment> segments, const Job& job,
                    const HostVisitor& visit) {
  if (!hasHostStacks(traces)) return;
  std::vector<std::optional<HostStacks>> readers(traces.size());
  for (const PathSegment& segment : segments) {
    const TraceId id = segment.event.trace;
    if (segment.row == RowId::None || segment.kind == PathKind::Profiler || segment.kind == PathKind::Unknown ||
        traces[id].row(segment.row).kind != RowKind::Thread)
      continue;
    std::optional<HostStacks>& reader = readers[indexOf(id)];
    if (!reader) reader.emplace(traces[id], job);
    const ClockMap& clock = traces.clock(id);
    reader->forEach(segment.row, clock.toLocal(segment.span),
                    [&](const HostStack& stack, TimeRange span) { visit(id, stack, clock.toShared(span)); });
  }
}

void forEachStackIn(const ReportRequest& request, const Job& job, const HostVisitor& visit) {
  for (const ScopedEvents& events : resolveScope(*request.traces, request.scope, job)) {
    const ClockMap& clock = request.traces->clock(events.id());
    HostStacks reader(events.trace(), job);
    for (const RowId thread : HostStacks::threadsOf(events.trace())) {
      for (const TimeRange window : events.windows())
        reader.forEach(thread, window, [&](const HostStack& stack, TimeRange span) {
          visit(events.id(), stack, clock.toShared(span));
        });
    }
  }
}

PathPtr pathForHost(const ReportRequest& request, const Job& job) {
  if (!hasEventsOn<RowKind::Stream>(*request.traces)) return nullptr;
  PathPtr path = criticalPathOf(request, GraphSize::Full, job);
  return whyUnreliable(*path->graph).empty() ? path : nullptr;
}

}  // namespace warpline
