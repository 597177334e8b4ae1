#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "timeline/platform/prefetch.h"

namespace warpline {

[[nodiscard]] std::uint64_t hashBytes(const void* data, std::size_t size, std::uint64_t seed = 0);

/// Finds the position of a value in a list that someone else keeps, from its hash. 16 to 32 bytes a value.
class HashIndex {
 public:
  /// The position with that hash for which `matches` holds.
  template <typename Matches>
  [[nodiscard]] std::optional<std::uint32_t> find(std::uint64_t hash, Matches matches) const {
    const auto tag = static_cast<std::uint32_t>(hash);
    for (std::size_t at = tag;; ++at) {
      const Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.positionPlusOne == 0) return std::nullopt;
      if (slot.tag == tag && matches(slot.positionPlusOne - 1)) return slot.positionPlusOne - 1;
    }
  }

  void prefetch(std::uint64_t hash) const {
    prefetchMemory(&slots_[static_cast<std::uint32_t>(hash) & (slots_.size() - 1)]);
  }
  void clear() {
    slots_.assign(slots_.size(), {});
    count_ = 0;
  }

  /// Enters a value that was not found, and returns its position: the count of those before it.
  std::uint32_t add(std::uint64_t hash);

 private:
  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t positionPlusOne = 0;
  };

  void insert(Slot slot);

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::uint32_t count_ = 0;
};

/// Keeps one copy of each distinct record, numbered in the order first seen.
template <typename T>
class Interner {
  static_assert(std::has_unique_object_representations_v<T>, "records are compared by their bytes");

 public:
  std::uint32_t intern(const T& value) {
    const std::uint64_t hash = hashBytes(&value, sizeof value);
    const auto isSame = [&](std::uint32_t candidate) {
      return std::memcmp(&values_[candidate], &value, sizeof value) == 0;
    };
    if (const std::optional<std::uint32_t> position = index_.find(hash, isSame)) return *position;
    values_.push_back(value);
    return index_.add(hash);
  }

  [[nodiscard]] std::span<const T> values() const { return values_; }

 private:
  HashIndex index_;
  std::vector<T> values_;
};

/// Remembers a number for each of the last distinct texts, by 128 bits of hash and without the texts.
class RecentTexts {
 public:
  /// It forgets all when it has `most`.
  explicit RecentTexts(std::size_t most = std::size_t{1} << 19) : most_(most) {}

  /// Starts to fetch from memory what numberOf() will need.
  void expect(std::string_view text) const { index_.prefetch(hashOf(text)[0]); }
  /// The number that was remembered for `text`, or else what `make()` gives.
  template <typename Make>
  std::uint32_t numberOf(std::string_view text, Make make) {
    const Hash hash = hashOf(text);
    const auto isSame = [&](std::uint32_t at) { return entries_[at].hash == hash; };
    if (const std::optional<std::uint32_t> at = index_.find(hash[0], isSame)) return entries_[*at].number;
    const std::uint32_t number = make();
    if (entries_.size() == most_) {
      index_.clear();
      entries_.clear();
    }
    index_.add(hash[0]);
    entries_.push_back({hash, number});
    return number;
  }

 private:
  using Hash = std::array<std::uint32_t, 4>;
  struct Entry {
    Hash hash;
    std::uint32_t number;
  };

  [[nodiscard]] static Hash hashOf(std::string_view text);

  std::size_t most_;
  HashIndex index_;
  std::vector<Entry> entries_;
};

}  // namespace warpline
