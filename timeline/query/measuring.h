#pragma once

#include <span>
#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

/// When the recorder measured hardware counters, or waited in order to. The program did not run as it would have then.
class Measuring {
 public:
  /// O(records of overhead) the first time; it is then kept with the trace.
  [[nodiscard]] static const Measuring& of(const Trace& trace);

  /// Sorted and apart.
  [[nodiscard]] std::span<const TimeRange> spans() const { return spans_; }
  /// O(log n).
  [[nodiscard]] Duration within(TimeRange time) const;

 private:
  explicit Measuring(const Trace& trace);
  [[nodiscard]] Duration before(Time time) const;

  std::vector<TimeRange> spans_;
  /// Of the spans before each.
  std::vector<Duration> sums_{{}};
};

}  // namespace warpline
