#include "timeline/query/event_bits.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace warpline {

void EventBits::keepOnly(const EventBits& other) {
  for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
}

void EventBits::insertAll(const EventBits& other) {
  std::ranges::transform(words_, other.words_, words_.begin(), std::bit_or<>());
}

void EventBits::seal() {
  before_.assign(words_.size() + 1, 0);
  for (std::size_t i = 0; i < words_.size(); ++i)
    before_[i + 1] = before_[i] + static_cast<std::uint32_t>(std::popcount(words_[i]));
}

std::uint32_t EventBits::countBefore(std::uint32_t position) const {
  const std::uint64_t lower = words_[position / kWordBits] & ((std::uint64_t{1} << (position % kWordBits)) - 1);
  return before_[position / kWordBits] + (lower == 0 ? 0 : static_cast<std::uint32_t>(std::popcount(lower)));
}

std::uint32_t EventBits::select(std::uint32_t rank) const {
  const auto word = static_cast<std::uint32_t>(std::ranges::upper_bound(before_, rank) - before_.begin() - 1);
  std::uint64_t bits = words_[word];
  for (std::uint32_t skipped = before_[word]; skipped < rank; ++skipped) bits &= bits - 1;
  return word * kWordBits + static_cast<std::uint32_t>(std::countr_zero(bits));
}

EventBits EventBits::projectedOn(const LaneColumns& derived) const {
  const EventSlice events = derived.events.slice({0, derived.eventCount()});
  EventBits projected(events.size());
  for (std::uint32_t i = 0; i < events.size(); ++i) {
    if (contains(events[i].detail())) projected.insert(i);
  }
  projected.seal();
  return projected;
}

}  // namespace warpline
