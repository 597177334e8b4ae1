#include "timeline/query/measuring.h"

#include <algorithm>

namespace warpline {

const Measuring& Measuring::of(const Trace& trace) {
  return trace.derived().single<Measuring>(Job(), [&trace] { return Measuring(trace); });
}

Measuring::Measuring(const Trace& trace) {
  std::vector<TimeRange> all;
  for (const Lane lane : trace.storedLanes()) {
    for (std::uint32_t i = 0; trace.row(lane.row()).kind == RowKind::Overhead && i < lane.size(); ++i) {
      if (trace.fullName(lane.name(i)) == kMeasuringCounters) all.push_back(lane.span(i));
    }
  }
  std::ranges::sort(all, {}, &TimeRange::start);
  for (const TimeRange span : all) extendUnion(spans_, span);
  for (const TimeRange span : spans_) sums_.push_back(sums_.back() + span.length());
}

Duration Measuring::before(Time time) const {
  const auto next = std::ranges::upper_bound(spans_, time, {}, &TimeRange::end);
  return sums_[next - spans_.begin()] + (next == spans_.end() ? Duration() : std::max(time - next->start, Duration()));
}

Duration Measuring::within(TimeRange time) const {
  return spans_.empty() || time.empty() ? Duration() : before(time.end) - before(time.start);
}

std::vector<TimeRange> Measuring::outside(std::span<const TimeRange> windows) const {
  std::vector<TimeRange> rest;
  for (TimeRange window : windows) {
    for (auto span = std::ranges::upper_bound(spans_, window.start, {}, &TimeRange::end);
         span != spans_.end() && span->start < window.end; ++span) {
      if (span->start > window.start) rest.push_back({window.start, span->start});
      window.start = span->end;
    }
    if (!window.empty()) rest.push_back(window);
  }
  return rest;
}

}  // namespace warpline
