#pragma once

#include <optional>

#include "timeline/analysis/steps/step.h"
#include "timeline/base/job.h"
#include "timeline/model/trace_set.h"
#include "views/theme/event_colors.h"

namespace warpline {

/// What a run with steps opens on.
struct OpeningView {
  /// The typical step and its neighbors, or a memory snapshot's loop, on the shared clock.
  TimeRange time;
  /// The median launch of the kernel that is the heaviest in that time.
  std::optional<EventRef> kernel;
  KernelTimes kernelTimes;
};

/// The kernel is one of the trace `shown`. Nothing where there are no steps.
[[nodiscard]] std::optional<OpeningView> openingViewOf(const TraceSet& traces, const Steps& steps, TraceId shown,
                                                       const Job& job);

}  // namespace warpline
