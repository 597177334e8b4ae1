#pragma once

#include <cassert>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "timeline/platform/file.h"

namespace warpline {

/// Zeroed memory for work in progress: anonymous while small, else backed by an unnamed file in the cache folder,
/// so that the system can page it out and a trace may be larger than the machine's memory.
[[nodiscard]] Mapping mapScratch(std::size_t bytes);

/// A zeroed array of fixed capacity in scratch memory. Its elements never move.
template <typename T>
class ScratchArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  ScratchArray() = default;
  /// Empty, with room for `capacity` elements.
  explicit ScratchArray(std::size_t capacity) : mapping_(mapScratch(capacity * sizeof(T))) {}

  [[nodiscard]] static ScratchArray zeroed(std::size_t size) {
    ScratchArray array(size);
    array.resize(size);
    return array;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t capacity() const { return mapping_.bytes().size() / sizeof(T); }
  [[nodiscard]] T* begin() const { return reinterpret_cast<T*>(mapping_.bytes().data()); }
  [[nodiscard]] T* end() const { return begin() + size_; }
  [[nodiscard]] std::span<T> span() const { return {begin(), size_}; }
  [[nodiscard]] T& operator[](std::size_t index) const { return begin()[index]; }

  void append(const T& value) {
    assert(size_ < capacity());
    begin()[size_++] = value;
  }
  /// Elements that come back into use keep what they held.
  void resize(std::size_t size) {
    assert(size <= capacity());
    size_ = size;
  }

 private:
  Mapping mapping_;
  std::size_t size_ = 0;
};

/// Bytes that are appended once and read later. All but the last few megabytes wait on disk.
class SpillFile {
 public:
  [[nodiscard]] std::uint64_t size() const { return written_ + buffer_.size(); }
  void append(ByteSpan bytes);
  /// Everything appended so far; valid until the next append.
  [[nodiscard]] ByteSpan bytes();
  /// The same, where all that was appended are such records.
  template <typename T>
  [[nodiscard]] std::span<const T> as() {
    return {reinterpret_cast<const T*>(bytes().data()), size() / sizeof(T)};
  }

 private:
  void flush();

  std::vector<std::byte> buffer_;
  std::optional<File> file_;
  std::uint64_t written_ = 0;
  Mapping mapping_;
};

}  // namespace warpline
