#include "timeline/query/measuring.h"

#include <algorithm>

#include "timeline/base/time_spans.h"
#include "timeline/model/measuring_spans.h"

namespace warpline {

const Measuring& Measuring::of(const Trace& trace) {
  return trace.derived().single<Measuring>("measuring", Job(), [&trace] { return Measuring(trace); });
}

Measuring::Measuring(const Trace& trace) : spans_(unionOf(measuringSpansOf(trace))) {
  for (const TimeRange span : spans_) sums_.push_back(sums_.back() + span.length());
}

Duration Measuring::before(Time time) const {
  const auto next = std::ranges::upper_bound(spans_, time, {}, &TimeRange::end);
  return sums_[next - spans_.begin()] + (next == spans_.end() ? Duration() : std::max(time - next->start, Duration()));
}

Duration Measuring::within(TimeRange time) const {
  return spans_.empty() || time.empty() ? Duration() : before(time.end) - before(time.start);
}

}  // namespace warpline
