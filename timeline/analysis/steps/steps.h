#pragma once

#include <optional>

#include "timeline/analysis/steps/step.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// O(events) the first time; the result is then kept with the trace.
[[nodiscard]] Steps findSteps(const Trace& trace, TraceId id, const Job& job);

/// Of the first trace that has any, among those of the scope's side. The rest of the scope is ignored.
[[nodiscard]] Steps findSteps(const ReportRequest& request, const Job& job);
[[nodiscard]] Steps findSteps(const TraceSet& traces, std::optional<Side> side, const Job& job);

inline constexpr const char* kNoWarmUp = "No step repeats in this trace, so it has no warm-up to leave out.";

/// When the first step after the warm-up starts, on the shared clock. Nothing where there are no steps.
[[nodiscard]] std::optional<Time> warmUpEnd(const ReportRequest& request, const Job& job);

/// The scope's time from then on. Throws an InputError where there are no steps.
[[nodiscard]] TimeRange withoutWarmUp(const ReportRequest& request, const Job& job);

/// All that comes before the first step after the warm-up.
struct StartUp {
  /// From the first work on a GPU, on the shared clock.
  TimeRange span;
  /// Of the time from the first work on a GPU to the last.
  double percent = 0;

  /// "3.521 s, 86% of the run".
  [[nodiscard]] std::string describe() const;
};

/// Nothing where there are no steps, or no GPU worked before them.
[[nodiscard]] std::optional<StartUp> startUpOf(const ReportRequest& request, const Job& job);

/// The request itself, unless it prefers steps and the run has a start-up to leave out.
[[nodiscard]] ReportRequest judgedPartOf(ReportRequest request, const Job& job);

}  // namespace warpline
