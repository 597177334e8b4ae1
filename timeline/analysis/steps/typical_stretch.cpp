#include "timeline/analysis/steps/typical_stretch.h"

#include <iterator>

namespace warpline {

std::optional<TimeRange> typicalStretchOf(const TraceSet& traces, const Steps& steps) {
  if (steps.all.empty()) return std::nullopt;
  const Step& typical = steps.typical();
  const std::ptrdiff_t middle = &typical - steps.all.data();
  TimeRange time = typical.span;
  int shown = 1;
  for (const std::ptrdiff_t other : {middle + 1, middle - 1, middle + 2, middle - 2}) {
    if (shown == 3 || other < 0 || other >= std::ssize(steps.all)) continue;
    const Step& step = steps.all[static_cast<std::size_t>(other)];
    const TimeRange wider = time.joinedWith(step.span);
    // A long pause or an outlier would squeeze the others.
    if (step.kind == StepKind::WarmUp || wider.length() > typical.span.length() * (2 * (shown + 1))) continue;
    time = wider;
    ++shown;
  }
  return traces.clock(steps.trace).toShared(time);
}

}  // namespace warpline
