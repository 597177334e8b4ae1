#include "timeline/store/counter_store.h"

namespace warpline {

std::uint32_t CounterStore::add(std::span<const Sample> samples, CounterUnit unit) {
  CounterRecord record{.unit = unit};
  record.samples.first = static_cast<std::uint32_t>(times_.size());
  record.spans.first = static_cast<std::uint32_t>(spans_.size());
  for (const Sample& sample : samples) {
    times_.append(sample.time);
    values_.append(sample.value);
  }
  const auto addLevel = [this](std::size_t count, auto at) {
    for (std::size_t first = 0; first + Counter::kFanOut <= count; first += Counter::kFanOut) {
      ValueSpan group;
      for (std::size_t i = first; i < first + Counter::kFanOut; ++i) group.include(at(i));
      spans_.push_back(group);
    }
  };
  addLevel(samples.size(), [&](std::size_t i) { return samples[i].value; });
  for (std::size_t below = record.spans.first; below < spans_.size();) {
    const std::size_t count = spans_.size() - below;
    addLevel(count, [&](std::size_t i) { return spans_[below + i]; });
    below += count;
  }
  record.samples.last = static_cast<std::uint32_t>(times_.size());
  record.spans.last = static_cast<std::uint32_t>(spans_.size());
  counters_.push_back(record);
  return static_cast<std::uint32_t>(counters_.size() - 1);
}

CounterColumns CounterStore::columns() const {
  return {Column<CounterRecord>(counters_), Column<Time>(times_.span()), Column<double>(values_.span()),
          Column<ValueSpan>(spans_)};
}

}  // namespace warpline
