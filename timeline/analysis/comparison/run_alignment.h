#pragma once

#include "timeline/table/report_request.h"

namespace warpline {

/// Two runs as one set, each on its own clock.
[[nodiscard]] std::shared_ptr<const TraceSet> sideBySide(const TraceSet& before, const TraceSet& after);

enum class AlignAt : std::uint8_t { Start, Steps, Range };

// Each of these moves the run after. Where a run lacks the steps or the range, they throw an InputError.

/// The first kernels meet; or the first events, where there are no kernels.
[[nodiscard]] std::shared_ptr<const TraceSet> alignedAtStart(const TraceSet& runs);
/// The first steps after the warm-up meet.
[[nodiscard]] std::shared_ptr<const TraceSet> alignedAfterWarmUp(const ReportRequest& runs, const Job& job);
/// A range meets the other run's of the same name and number: the third `forward` with the third.
[[nodiscard]] std::shared_ptr<const TraceSet> alignedAtRange(const TraceSet& runs, EventRef range, const Job& job);

}  // namespace warpline
