#include "timeline/base/number_parsing.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "timeline/base/text.h"
#include "timeline/base/time_units.h"

namespace warpline {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// Splits "1.5 ms" into its number and its unit, in lower case and without spaces.
std::pair<std::string, std::string> splitUnit(std::string_view text) {
  std::string number = lowerCase(text);
  std::erase(number, ' ');
  const std::size_t end = number.find_last_of("0123456789.") + 1;
  return {number.substr(0, end), number.substr(end)};
}

std::optional<int> parseExponent(std::string_view text) {
  constexpr int kHugeExponent = 100'000;
  const bool isNegative = text.starts_with('-');
  if (isNegative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty()) return std::nullopt;
  int exponent = 0;
  for (const char c : text) {
    if (!isDigit(c)) return std::nullopt;
    exponent = std::min(exponent * 10 + (c - '0'), kHugeExponent);
  }
  return isNegative ? -exponent : exponent;
}

/// All at once, as pairs, fours and then the eight. -1 if one of them is no digit.
std::int64_t eightDigitsAt(const char* text) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kEach = 0x0101010101010101;
  std::uint64_t digits = 0;
  std::memcpy(&digits, text, sizeof digits);
  digits ^= kEach * '0';
  if (((digits | (digits + kEach * (0x80 - 10))) & kEach * 0x80) != 0) return -1;
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<std::int64_t>((digits * 10'000 + (digits >> 32)) & 0xFFFFFFFF);
}

/// Nearly every number in a trace has no sign or exponent, needs no rounding and cannot overflow. For any other, -1.
std::int64_t parsePlain(std::string_view text, int scale) {
  std::uint64_t value = 0;
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto takeDigits = [&] {
    const char* const first = at;
    if (const std::int64_t eight = end - at >= 8 ? eightDigitsAt(at) : -1; eight >= 0) {
      value = value * 100'000'000 + static_cast<std::uint64_t>(eight);
      at += 8;
    }
    for (; at < end && isDigit(*at); ++at) value = value * 10 + (*at - '0');
    return at - first;
  };
  const std::ptrdiff_t whole = takeDigits();
  std::ptrdiff_t fraction = 0;
  if (at < end && *at == '.') {
    ++at;
    fraction = takeDigits();
  }
  if (at < end || whole == 0 || fraction > scale || whole + scale > std::numeric_limits<std::int64_t>::digits10)
    return -1;
  for (; fraction < scale; ++fraction) value *= 10;
  return static_cast<std::int64_t>(value);
}

/// The digits of `whole` and `fraction` in a row, with the point moved `shift` places to the right.
std::int64_t shiftedDigits(std::string_view whole, std::string_view fraction, int shift) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  const auto digitAt = [&](std::size_t i) {
    if (i < whole.size()) return whole[i] - '0';
    return i - whole.size() < fraction.size() ? fraction[i - whole.size()] - '0' : 0;
  };
  const std::int64_t kept = std::ssize(whole) + shift;
  if (kept < 0) return 0;
  std::int64_t value = 0;
  for (std::size_t i = 0; i < static_cast<std::size_t>(kept); ++i) {
    if (value >= kLargest / 10) return kLargest;
    value = value * 10 + digitAt(i);
  }
  return value + (digitAt(static_cast<std::size_t>(kept)) >= 5 ? 1 : 0);
}

}  // namespace

std::optional<std::int64_t> parseScaled(std::string_view text, int scale) {
  if (const std::int64_t plain = parsePlain(text, scale); plain >= 0) return plain;
  const bool isNegative = text.starts_with('-');
  if (isNegative || text.starts_with('+')) text.remove_prefix(1);
  const auto takeDigits = [&text] {
    std::size_t count = 0;
    while (count < text.size() && isDigit(text[count])) ++count;
    const std::string_view digits(text.data(), count);
    text.remove_prefix(count);
    return digits;
  };
  const std::string_view whole = takeDigits();
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = takeDigits();
  }
  if (whole.empty() && fraction.empty()) return std::nullopt;
  if (!text.empty()) {
    const std::optional<int> exponent = text[0] == 'e' || text[0] == 'E' ? parseExponent(text.substr(1)) : std::nullopt;
    if (!exponent) return std::nullopt;
    scale += *exponent;
  }
  const std::int64_t size = shiftedDigits(whole, fraction, scale);
  return isNegative ? -size : size;
}

std::optional<std::int64_t> parseWholeNumber(std::string_view text) {
  // Plain digits may be too many to scale.
  if (text.find_first_of(".eE") == std::string_view::npos) return parseScaled(text, 0);
  constexpr std::int64_t kMillion = 1'000'000;
  const std::optional<std::int64_t> millionths = parseScaled(text, 6);
  if (!millionths || *millionths % kMillion != 0) return std::nullopt;
  return *millionths / kMillion;
}

std::optional<Duration> parseDuration(std::string_view text) {
  auto [number, symbol] = splitUnit(text);
  if (symbol == "us" || symbol == "μs") symbol = "µs";
  if (symbol.empty()) symbol = "ns";
  const auto unit = std::ranges::find(kTimeUnits, symbol, &TimeUnit::symbol);
  if (unit == kTimeUnits.end()) return std::nullopt;
  const std::optional<std::int64_t> value = parseScaled(number, unit->digits);
  if (!value) return std::nullopt;
  return Duration{std::clamp(*value, kAllTime.start.ns, kAllTime.end.ns)};
}

std::optional<std::int64_t> parseBytes(std::string_view text) {
  const auto [number, symbol] = splitUnit(text);
  constexpr int kDecimals = 3;
  const std::optional<std::int64_t> thousandths = parseScaled(number, kDecimals);
  if (!thousandths) return std::nullopt;
  double bytes = static_cast<double>(*thousandths) / 1000;
  if (symbol.empty() || symbol == "b") return std::llround(bytes);
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    bytes *= 1024;
    if (symbol == prefix || symbol == prefix + "b" || symbol == prefix + "ib")
      return std::llround(std::clamp(bytes, -9e18, 9e18));
  }
  return std::nullopt;
}

}  // namespace warpline
