#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "timeline/base/time.h"
#include "timeline/base/value_span.h"
#include "timeline/model/column.h"

namespace warpline {

enum class CounterUnit : std::uint32_t { Number, Bytes, Percent, Hertz };

struct CounterRecord {
  IndexRange samples;
  /// The spans of whole groups of kFanOut samples, then of whole groups of those, and so on.
  IndexRange spans;
  CounterUnit unit = CounterUnit::Number;
};

struct CounterColumns {
  Column<CounterRecord> counters;
  Column<Time> times;
  Column<double> values;
  Column<ValueSpan> spans;
};

/// A value that steps at each sample and holds until the next. A cheap view.
class Counter {
 public:
  static constexpr std::uint32_t kFanOut = 8;

  Counter(const CounterColumns& columns, std::uint32_t number);

  [[nodiscard]] CounterUnit unit() const { return unit_; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(times_.size()); }
  [[nodiscard]] Time time(std::uint32_t i) const { return times_[i]; }
  [[nodiscard]] double value(std::uint32_t i) const { return values_[i]; }

  /// The first sample at or after `time`, or size(). O(log n), as are those below.
  [[nodiscard]] std::uint32_t firstFrom(Time time) const;
  [[nodiscard]] ValueSpan spanOf(IndexRange samples) const;
  /// Every value that the counter has during `range`; empty before its first sample.
  [[nodiscard]] ValueSpan spanDuring(TimeRange range) const;

 private:
  Column<Time> times_;
  Column<double> values_;
  Column<ValueSpan> spans_;
  CounterUnit unit_;
};

[[nodiscard]] std::string formatCounterValue(double value, CounterUnit unit);

}  // namespace warpline
