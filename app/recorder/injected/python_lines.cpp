#include "app/recorder/injected/python_lines.h"

#include <algorithm>

namespace warpline::injected {
namespace {

/// Up to 3.10, the table holds pairs of a step in bytes and a step in lines. In 3.9 the line changes after those bytes,
/// and in 3.10 before them.
int linesByPairs(std::string_view table, bool changesBefore, std::int64_t instruction) {
  constexpr int kNoLine = -128;
  int lines = 0;
  std::int64_t end = 0;
  for (; table.size() >= 2 && end <= instruction; table.remove_prefix(2)) {
    end += static_cast<std::uint8_t>(table[0]);
    const int step = static_cast<std::uint8_t>(table[1]) - (static_cast<std::uint8_t>(table[1]) < 128 ? 0 : 256);
    if (changesBefore ? step != kNoLine : end <= instruction) lines += step;
  }
  return lines;
}

/// The number comes six bits at a time, lowest first, and its lowest bit is the sign.
int signedNumberAt(std::string_view bytes) {
  constexpr std::size_t kMostBytes = 5;
  int number = 0;
  for (std::size_t i = 0; i < std::min(bytes.size(), kMostBytes); ++i) {
    number |= (bytes[i] & 63) << (6 * i);
    if ((bytes[i] & 64) == 0) break;
  }
  return (number & 1) != 0 ? -(number >> 1) : number >> 1;
}

/// From 3.11, only the first byte of an entry has its top bit set. It holds the entry's form and its instructions.
int linesByEntries(std::string_view table, std::int64_t instruction) {
  constexpr int kFirstShortStep = 10;
  constexpr int kFirstLongStep = 13;
  constexpr int kNoPlace = 15;
  int lines = 0;
  std::int64_t end = 0;
  for (std::size_t i = 0; i < table.size() && end <= instruction; ++i) {
    const int first = static_cast<std::uint8_t>(table[i]);
    if (first < 128) continue;
    const int form = first >> 3 & 15;
    if (form >= kFirstShortStep && form < kFirstLongStep) lines += form - kFirstShortStep;
    if (form >= kFirstLongStep && form < kNoPlace) lines += signedNumberAt(table.substr(i + 1));
    end += std::int64_t{2} * ((first & 7) + 1);
  }
  return lines;
}

}  // namespace

int linesIntoFunction(std::string_view table, int minor, std::int64_t instruction) {
  return minor <= 10 ? linesByPairs(table, minor == 10, instruction) : linesByEntries(table, instruction);
}

}  // namespace warpline::injected
