#pragma once

#include <cstdint>
#include <vector>

#include "timeline/model/lane.h"

namespace warpline {

/// A set of positions in a LaneColumns that counts the members of any range in O(1). 1.5 bits a position.
class EventBits {
 public:
  explicit EventBits(std::size_t size) : words_(size / kWordBits + 1) {}

  void insert(std::uint32_t position) { words_[position / kWordBits] |= std::uint64_t{1} << (position % kWordBits); }
  /// `other` must be as large.
  void insertAll(const EventBits& other);
  void keepOnly(const EventBits& other);
  [[nodiscard]] bool contains(std::uint32_t position) const {
    return (words_[position / kWordBits] >> (position % kWordBits) & 1) != 0;
  }

  /// Call after the last insert(), and before any of those below.
  void seal();
  [[nodiscard]] std::uint32_t size() const { return before_.empty() ? 0 : before_.back(); }
  [[nodiscard]] std::uint32_t countBefore(std::uint32_t position) const;
  [[nodiscard]] std::uint32_t count(IndexRange range) const {
    return countBefore(range.last) - countBefore(range.first);
  }
  /// The position of the member that has `rank` members before it. O(log n).
  [[nodiscard]] std::uint32_t select(std::uint32_t rank) const;

  /// The same events as positions in derived lanes. Sealed.
  [[nodiscard]] EventBits projectedOn(const LaneColumns& derived) const;

 private:
  static constexpr std::uint32_t kWordBits = 64;

  std::vector<std::uint64_t> words_;
  std::vector<std::uint32_t> before_;
};

}  // namespace warpline
