#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace warpline {

// Numbers in as few bytes as the largest of their kind needs. Each is read and written as a whole word, without a
// branch, so kPackedSlack bytes must follow the last one.

static_assert(std::endian::native == std::endian::little);

inline constexpr std::size_t kPackedSlack = sizeof(std::uint64_t);

[[nodiscard]] constexpr std::uint8_t packedBytesFor(std::uint64_t largest) {
  return static_cast<std::uint8_t>((std::bit_width(largest) + 7) / 8);
}

inline constexpr auto kPackedMasks =
    std::to_array<std::uint64_t>({0, 0xFF, 0xFFFF, 0xFF'FFFF, 0xFFFF'FFFF, 0xFF'FFFF'FFFF, 0xFFFF'FFFF'FFFF,
                                  0xFF'FFFF'FFFF'FFFF, 0xFFFF'FFFF'FFFF'FFFF});

[[nodiscard]] inline std::uint64_t loadPacked(const std::byte* at, std::size_t bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word & kPackedMasks[bytes];
}

/// Returns where the next number goes.
[[nodiscard]] inline std::byte* storePacked(std::byte* at, std::uint64_t value, std::size_t bytes) {
  std::memcpy(at, &value, sizeof value);
  return at + bytes;
}

}  // namespace warpline
