#pragma once

#include "timeline/table/launch_fit.h"
#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// How each Launch of all open traces fits its GPU, worked out once.
class LaunchFits {
 public:
  explicit LaunchFits(const ReportRequest& request);

  /// Counts the launches of all traces in a row.
  [[nodiscard]] std::size_t numberOf(TraceId trace, std::uint32_t launch) const {
    return first_[indexOf(trace)] + launch;
  }
  [[nodiscard]] const std::optional<LaunchFit>& of(TraceId trace, std::uint32_t launch) const {
    return fits_[numberOf(trace, launch)];
  }

 private:
  std::vector<std::optional<LaunchFit>> fits_;
  std::vector<std::size_t> first_;
};

/// What the cells of an event's row are made from.
struct ListedEvent {
  ListedEvent(const TraceSet& all, const LaunchFits& allFits, EventRef ref)
      : traces(all), fits(allFits), traceId(ref.trace), trace(all[ref.trace]), event(trace.event(ref.event)) {}

  const TraceSet& traces;
  const LaunchFits& fits;
  TraceId traceId;
  const Trace& trace;
  Event event;
};

struct EventField : Field<ListedEvent> {
  /// The value follows from a kernel's Launch alone.
  bool goesByLaunch = false;
};

// The columns of the lists of single events. Those for programs are also the SQL schema's.

[[nodiscard]] std::vector<EventField> kernelEventFields();
[[nodiscard]] std::vector<EventField> transferEventFields();
[[nodiscard]] std::vector<EventField> callEventFields();
[[nodiscard]] std::vector<EventField> rangeEventFields();

/// Its name; empty where it is unknown.
[[nodiscard]] Value memoryKindValue(MemoryKind kind);

}  // namespace warpline
