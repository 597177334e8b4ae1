#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "timeline/base/packed_numbers.h"
#include "timeline/platform/scratch.h"

namespace warpline {

/// Similar records in a fraction of their size. A record is taken as 32-bit words, and each word is stored less the
/// least that it is in any of them, in as few bytes as that needs.
template <typename Record>
class PackedRecords {
  static constexpr std::size_t kWords = sizeof(Record) / sizeof(std::uint32_t);
  using Words = std::array<std::uint32_t, kWords>;
  static_assert(sizeof(Words) == sizeof(Record) && std::is_trivially_copyable_v<Record>);

 public:
  static void append(std::span<const Record> records, SpillFile& file) {
    Header header{static_cast<std::uint32_t>(records.size())};
    header.least.fill(~std::uint32_t{0});
    Words largest{};
    for (const Record& record : records) {
      const auto words = std::bit_cast<Words>(record);
      for (std::size_t i = 0; i < kWords; ++i) {
        header.least[i] = std::min(header.least[i], words[i]);
        largest[i] = std::max(largest[i], words[i]);
      }
    }
    for (std::size_t i = 0; i < kWords; ++i) header.bytes[i] = packedBytesFor(largest[i] - header.least[i]);
    std::vector<std::byte> packed(records.size_bytes() + kPackedSlack);
    std::byte* at = packed.data();
    for (const Record& record : records) {
      const auto words = std::bit_cast<Words>(record);
      for (std::size_t i = 0; i < kWords; ++i) at = storePacked(at, words[i] - header.least[i], header.bytes[i]);
    }
    file.append(std::as_bytes(std::span(&header, 1)));
    file.append({packed.data(), at + kPackedSlack});
  }

  /// Replaces `records` with those of one append(), which it takes off the front of `bytes`.
  static void take(ByteSpan& bytes, std::vector<Record>& records) {
    Header header;
    std::memcpy(static_cast<void*>(&header), bytes.data(), sizeof header);
    const std::byte* at = bytes.data() + sizeof header;
    records.resize(header.count);
    for (Record& record : records) {
      auto* word = reinterpret_cast<std::byte*>(&record);
      for (std::size_t i = 0; i < kWords; at += header.bytes[i++], word += sizeof(std::uint32_t)) {
        const auto value = static_cast<std::uint32_t>(header.least[i] + loadPacked(at, header.bytes[i]));
        std::memcpy(word, &value, sizeof value);
      }
    }
    bytes = bytes.subspan(static_cast<std::size_t>(at - bytes.data()) + kPackedSlack);
  }

 private:
  struct Header {
    std::uint32_t count = 0;
    Words least{};
    std::array<std::uint8_t, kWords> bytes{};
  };
};

}  // namespace warpline
