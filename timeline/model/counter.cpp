#include "timeline/model/counter.h"

#include "timeline/base/units.h"

namespace warpline {

Counter::Counter(const CounterColumns& columns, std::uint32_t number)
    : times_(columns.times.part(columns.counters[number].samples)),
      values_(columns.values.part(columns.counters[number].samples)),
      spans_(columns.spans.part(columns.counters[number].spans)),
      unit_(columns.counters[number].unit) {}

std::uint32_t Counter::firstFrom(Time time) const {
  return times_.partitionPoint([time](Time sampled) { return sampled < time; });
}

ValueSpan Counter::spanOf(IndexRange samples) const {
  ValueSpan result;
  // Takes the ragged ends of the range at one level, and leaves the whole groups between them to the next.
  const auto climb = [&](auto at) {
    while (!samples.empty() && samples.first % kFanOut != 0) result.include(at(samples.first++));
    while (!samples.empty() && samples.last % kFanOut != 0) result.include(at(--samples.last));
    samples = {samples.first / kFanOut, samples.last / kFanOut};
  };
  climb([&](std::uint32_t i) { return values_[i]; });
  for (std::uint32_t offset = 0, count = size() / kFanOut; !samples.empty(); offset += count, count /= kFanOut) {
    climb([&](std::uint32_t i) { return spans_[offset + i]; });
  }
  return result;
}

ValueSpan Counter::spanDuring(TimeRange range) const {
  IndexRange samples{firstFrom(range.start), firstFrom(range.end)};
  const bool stepsAtStart = samples.first < size() && time(samples.first) == range.start;
  if (samples.first > 0 && !stepsAtStart) --samples.first;
  return spanOf(samples);
}

std::string formatCounterValue(double value, CounterUnit unit) {
  switch (unit) {
    case CounterUnit::Bytes:
      return formatBytes(value);
    case CounterUnit::Percent:
      return formatPercent(value);
    case CounterUnit::Hertz:
      return formatFrequency(value);
    case CounterUnit::Number:
      break;
  }
  return formatNumber(value);
}

}  // namespace warpline
