#pragma once

#include <vector>

#include "timeline/model/counter.h"
#include "timeline/platform/scratch.h"

namespace warpline {

struct Sample {
  Time time;
  double value = 0;
};

/// Owns the counters of a trace while they are laid out.
class CounterStore {
 public:
  explicit CounterStore(std::size_t sampleCapacity) : times_(sampleCapacity), values_(sampleCapacity) {}

  /// Adds a counter from samples that are sorted by time, and returns its number.
  std::uint32_t add(std::span<const Sample> samples, CounterUnit unit);
  [[nodiscard]] CounterColumns columns() const;

 private:
  std::vector<CounterRecord> counters_;
  ScratchArray<Time> times_;
  ScratchArray<double> values_;
  std::vector<ValueSpan> spans_;
};

}  // namespace warpline
