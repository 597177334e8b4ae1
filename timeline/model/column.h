#pragma once

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "timeline/base/ids.h"

namespace warpline {

/// Has each block of a mapped file checked the first time that it is read, so that opening costs nothing and a
/// damaged block never becomes a wrong figure. Thread-safe.
class BlockGuard {
 public:
  static constexpr int kBlockBits = 16;
  static constexpr std::size_t kBlockBytes = std::size_t{1} << kBlockBits;

  /// `check` is given a block's number, and throws if the block is damaged.
  BlockGuard(std::span<const std::byte> bytes, std::function<void(std::size_t)> check)
      : base_(bytes.data()), checked_((bytes.size() >> kBlockBits) + 1), check_(std::move(check)) {}

  void admit(const void* address, std::size_t size) const {
    const auto offset = static_cast<std::size_t>(static_cast<const std::byte*>(address) - base_);
    const std::size_t first = offset >> kBlockBits;
    const std::size_t last = (offset + size - 1) >> kBlockBits;
    if (first != last || !checked_[first].load(std::memory_order_relaxed)) [[unlikely]]
      admitBlocks(first, last);
  }

 private:
  /// Out of line, so that the test above is small enough to be inlined everywhere.
  [[gnu::noinline]] void admitBlocks(std::size_t first, std::size_t last) const {
    for (std::size_t block = first; block <= last; ++block) {
      if (checked_[block].load(std::memory_order_relaxed)) continue;
      check_(block);
      checked_[block].store(true, std::memory_order_relaxed);
    }
  }

  const std::byte* base_;
  mutable std::vector<std::atomic<bool>> checked_;
  std::function<void(std::size_t)> check_;
};

/// The first of some positions that fails `isBefore`, which must hold for a prefix of them. Tests O(log n).
template <typename Predicate>
[[nodiscard]] std::uint32_t partitionPoint(IndexRange positions, Predicate isBefore) {
  while (!positions.empty()) {
    const std::uint32_t middle = positions.first + positions.size() / 2;
    if (isBefore(middle)) {
      positions.first = middle + 1;
    } else {
      positions.last = middle;
    }
  }
  return positions.first;
}

/// The same for the positions below `size` in O(log distance), for an answer that is expected near `hint`.
template <typename Predicate>
[[nodiscard]] std::uint32_t partitionPointNear(std::size_t size, std::uint32_t hint, Predicate isBefore) {
  const auto narrow = [](std::size_t position) { return static_cast<std::uint32_t>(position); };
  std::size_t low = hint;
  std::size_t high = hint;
  for (std::size_t step = 1; high < size && isBefore(narrow(high)); step *= 4) {
    low = high + 1;
    high = std::min(high + step, size);
  }
  for (std::size_t step = 1; low > 0 && low <= hint && !isBefore(narrow(low - 1)); step *= 4) {
    high = low - 1;
    low -= std::min(step, low);
  }
  return partitionPoint({narrow(low), narrow(high)}, isBefore);
}

/// A read-only array that someone else owns. Reading it may throw DamagedCache. Loops should take a slice().
template <typename T>
class Column {
 public:
  Column() = default;
  explicit Column(std::span<const T> values, const BlockGuard* guard = nullptr) : values_(values), guard_(guard) {}

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] const T& operator[](std::size_t index) const { return slice(index, 1).front(); }
  [[nodiscard]] std::span<const T> all() const { return slice(0, size()); }
  [[nodiscard]] std::span<const T> slice(IndexRange range) const { return slice(range.first, range.size()); }
  [[nodiscard]] std::span<const T> slice(std::size_t first, std::size_t count) const {
    assert(first + count <= size());
    if (guard_ != nullptr && count > 0) guard_->admit(values_.data() + first, count * sizeof(T));
    return values_.subspan(first, count);
  }
  /// A part of the column, still unread.
  [[nodiscard]] Column part(IndexRange range) const {
    return Column(values_.subspan(range.first, range.size()), guard_);
  }

  /// The address of the first element, for a reader that has the parts that it wants checked by slice().
  [[nodiscard]] const T* unchecked() const { return values_.data(); }

  /// The functions of the same names, with a test of elements.
  template <typename Predicate>
  [[nodiscard]] std::uint32_t partitionPoint(Predicate isBefore) const {
    return warpline::partitionPoint({0, static_cast<std::uint32_t>(size())},
                                    [&](std::uint32_t i) { return isBefore((*this)[i]); });
  }
  template <typename Predicate>
  [[nodiscard]] std::uint32_t partitionPointNear(std::uint32_t hint, Predicate isBefore) const {
    return warpline::partitionPointNear(size(), hint, [&](std::uint32_t i) { return isBefore((*this)[i]); });
  }

 private:
  std::span<const T> values_;
  const BlockGuard* guard_ = nullptr;
};

}  // namespace warpline
