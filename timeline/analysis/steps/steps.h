#pragma once

#include <optional>

#include "timeline/analysis/steps/step.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// The steps of one trace. O(events) the first time; the result is then kept with the trace.
[[nodiscard]] StepsPtr findSteps(const TraceSet& traces, TraceId id, const Scope& scope, const Job& job);

/// The steps of the first trace that has any, among those of the scope's side. They may lie outside the scope.
[[nodiscard]] StepsPtr findSteps(const TraceSet& traces, const Scope& scope, const Job& job);
[[nodiscard]] inline StepsPtr findSteps(const ReportRequest& request, const Job& job) {
  return findSteps(*request.traces, request.scope, job);
}

/// Whether the GPU's work shows no loop around the steps, as it does where they are a step's micro-batches or layers.
[[nodiscard]] bool areOutermost(const TraceSet& traces, const Steps& steps, const Job& job);

/// The steps whose middle lies in `time`, which is on the shared clock. O(log n).
[[nodiscard]] std::span<const Step> stepsDuring(const TraceSet& traces, const Steps& steps, TimeRange time);

/// The step time: the mean from the start of a steady step to that of the next.
struct StepTime {
  Duration mean;
  std::int64_t count = 0;
};

/// For the steady steps of one phase, or else of the main one, that lie in the scope. Nothing where there are none.
[[nodiscard]] std::optional<StepTime> stepTimeOf(const ReportRequest& request, const Job& job,
                                                 std::optional<StepPhase> phase = std::nullopt);

/// On the shared clock: from the start of the scope's first range to the end of its last, or else from its first launch
/// to the end of its work. Empty where it has neither.
[[nodiscard]] TimeRange extentOf(const TraceSet& traces, const Scope& scope, const Job& job);

}  // namespace warpline
