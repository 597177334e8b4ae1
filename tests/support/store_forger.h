#pragma once

#include <cstring>
#include <span>
#include <string>

#include "timeline/model/column.h"
#include "timeline/store/interner.h"

namespace warpline::test {

/// Changes the bytes of a store as someone could who knows its layout, so that its checksums are right again.
class StoreForger {
 public:
  explicit StoreForger(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::size_t columnCount() const { return word(bytes_.size() - 2 * kWord); }

  /// In the order of TraceColumns::forEach().
  [[nodiscard]] std::span<char> column(std::size_t number) {
    const std::size_t entry = bytes_.size() - kTrailerBytes - 2 * kWord * (columnCount() - number);
    return std::span(bytes_).subspan(word(entry), word(entry + kWord));
  }

  [[nodiscard]] const std::string& sealed() {
    const std::size_t data = word(bytes_.size() - 3 * kWord);
    for (std::size_t block = 0, at = 0; at < data; ++block, at += BlockGuard::kBlockBytes)
      setWord(data + kWord * block, hashBytes(&bytes_[at], std::min(BlockGuard::kBlockBytes, data - at), block));
    setWord(bytes_.size() - kWord, hashBytes(&bytes_[data], bytes_.size() - kTrailerBytes - data, 0));
    return bytes_;
  }

 private:
  static constexpr std::size_t kWord = sizeof(std::uint64_t);
  static constexpr std::size_t kTrailerBytes = 5 * kWord;

  [[nodiscard]] std::uint64_t word(std::size_t at) const {
    std::uint64_t value = 0;
    std::memcpy(&value, &bytes_[at], kWord);
    return value;
  }

  void setWord(std::size_t at, std::uint64_t value) { std::memcpy(&bytes_[at], &value, kWord); }

  std::string bytes_;
};

}  // namespace warpline::test
