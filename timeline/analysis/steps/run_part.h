#pragma once

#include <string>

#include "timeline/table/report.h"

namespace warpline {

// The one place that leaves start-up, warm-up and one-offs out of a scope. All analyses go by the times that it sets.

/// The request with its times cut down to Scope::part. Narrowing it again changes nothing. Throws an InputError if the
/// scope wants what follows the warm-up, or names the step, and the run has no such steps.
[[nodiscard]] ReportRequest narrowed(ReportRequest request, const Job& job);

/// The request with all the times that narrowed() has left out.
[[nodiscard]] ReportRequest widened(ReportRequest request);

/// What to give a report: judgments are about the narrowed request, and totals about all of its time.
[[nodiscard]] ReportRequest requestFor(const Report& report, const ReportRequest& request, const Job& job);

/// The time from the first launch to the first steady step, if the scope leaves that out.
struct StartUp {
  Duration time;
  /// Of the time from the first launch to the end of the GPU's work.
  double percent = 0;
};
[[nodiscard]] StartUp startUpLeftOut(const ReportRequest& request, const Job& job);

/// One line on which steps a narrowed request is about, and on what it leaves out. Empty where there is nothing to say.
[[nodiscard]] std::string describePart(const ReportRequest& request, const Job& job);

}  // namespace warpline
