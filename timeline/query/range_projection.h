#pragma once

#include <functional>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"

namespace warpline {

/// A range on a GPU's rows: from the start of the first work that was launched in it to the end of the last. Where
/// other work starts in a pause of its own, it comes in pieces, so that it does not seem to have launched that.
struct ProjectedRange {
  EventId range = EventId::None;
  TimeRange span;
  /// How many ranges enclose it on its thread.
  std::uint32_t depth = 0;
};

/// Calls `visit` with each range and each context on which it launched work; a range comes before those nested in it.
/// Only the part of a range that lies in `launching` counts.
void projectRanges(const Trace& trace, TimeRange launching, const Job& job,
                   const std::function<void(RowId, const ProjectedRange&)>& visit);

/// The time in which the work that runs during `running` was launched.
[[nodiscard]] TimeRange launchingTimeOf(const Trace& trace, TimeRange running);

}  // namespace warpline
