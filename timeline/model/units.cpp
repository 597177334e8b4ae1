#include "timeline/model/units.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "timeline/model/text.h"

namespace warpline {
namespace {

struct TimeUnit {
  std::string_view symbol;
  Duration length;
  int digits;
};

constexpr auto kTimeUnits =
    std::to_array<TimeUnit>({{"s", kSecond, 9}, {"ms", kMillisecond, 6}, {"µs", kMicrosecond, 3}, {"ns", {1}, 0}});

std::string withoutTrailingZeros(std::string number) {
  if (number.find('.') == std::string::npos) return number;
  number.erase(number.find_last_not_of('0') + 1);
  if (number.ends_with('.')) number.pop_back();
  return number;
}

std::string scaled(double value, double base, std::initializer_list<std::string_view> symbols) {
  const std::string_view* symbol = symbols.begin();
  for (; std::abs(value) >= base && symbol + 1 != symbols.end(); ++symbol) value /= base;
  return fmt::format("{} {}", formatNumber(value), *symbol);
}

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

std::string formatDuration(double nanoseconds) {
  const double size = std::abs(nanoseconds);
  if (size >= 999.95e6) return fmt::format("{:.{}f} s", nanoseconds / 1e9, size < 1e11 ? 3 : 1);
  if (size >= 999.95e3) return fmt::format("{:.{}f} ms", nanoseconds / 1e6, size < 1e8 ? 2 : 1);
  if (size >= 999.5) return fmt::format("{:.{}f} µs", nanoseconds / 1e3, size < 1e4 ? 2 : 1);
  return fmt::format("{:.0f} ns", nanoseconds);
}

std::string formatInUnit(Duration value, Duration unit, Duration step) {
  const TimeUnit& info = *std::ranges::find(kTimeUnits, unit, &TimeUnit::length);
  int decimals = info.digits;
  for (std::int64_t rest = step.ns; decimals > 0 && rest % 10 == 0; rest /= 10) --decimals;
  const std::int64_t size = std::abs(value.ns);
  std::string text = fmt::format("{}{}", value.ns < 0 ? "-" : "", size / unit.ns);
  const std::string fraction = fmt::format("{:0{}}", size % unit.ns, std::max(info.digits, 1));
  for (std::size_t i = 0; i < static_cast<std::size_t>(decimals); ++i) {
    if (i % 3 == 0) text += i == 0 ? '.' : ' ';
    text += fraction[i];
  }
  return fmt::format("{} {}", text, info.symbol);
}

std::string formatTime(Time time) { return formatInUnit({time.ns}, kSecond, {1}); }

std::string formatBytes(double bytes) { return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"}); }

std::string formatBandwidth(double bytesPerSecond) {
  return scaled(bytesPerSecond, 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"});
}

std::string formatCount(std::int64_t count) {
  std::string text = std::to_string(count);
  for (std::ptrdiff_t at = std::ssize(text) - 3; at > (count < 0 ? 1 : 0); at -= 3) text.insert(text.begin() + at, ',');
  return text;
}

std::string formatCount(std::int64_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  return fmt::format("{} {}{}", formatCount(count), noun, noun.ends_with("ch") || noun.ends_with("ss") ? "es" : "s");
}

std::string formatPercent(double percent) {
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return withoutTrailingZeros(fmt::format("{:.1f}", percent)) + "%";
}

std::string formatNumber(double value) {
  const double size = std::abs(value);
  if (size < 1 || size >= 1e15) return fmt::format("{:.3g}", value);
  if (size >= 10'000) return formatCount(std::llround(value));
  return withoutTrailingZeros(fmt::format("{:.{}f}", value, size < 10 ? 2 : 1));
}

std::string formatCounterValue(double value, CounterUnit unit) {
  switch (unit) {
    case CounterUnit::Bytes:
      return formatBytes(value);
    case CounterUnit::Percent:
      return formatPercent(value);
    case CounterUnit::Hertz:
      return scaled(value, 1000, {"Hz", "kHz", "MHz", "GHz"});
    case CounterUnit::Number:
      break;
  }
  return formatNumber(value);
}

std::string formatDim3(Dim3 size) {
  if (size.z != 1) return fmt::format("{} × {} × {}", size.x, size.y, size.z);
  return size.y != 1 ? fmt::format("{} × {}", size.x, size.y) : std::to_string(size.x);
}

std::optional<std::int64_t> parseScaled(std::string_view text, int scale) {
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
  constexpr std::int64_t kMillion = 1'000'000;
  const std::optional<std::int64_t> millionths = parseScaled(text, 6);
  if (!millionths || *millionths % kMillion != 0) return std::nullopt;
  return *millionths / kMillion;
}

std::optional<Duration> parseDuration(std::string_view text) {
  auto [number, symbol] = splitUnit(text);
  if (symbol == "us" || symbol == "μs") symbol = "µs";
  if (symbol.empty()) symbol = "ns";
  const auto* unit = std::ranges::find(kTimeUnits, symbol, &TimeUnit::symbol);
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
  for (const std::string prefix : {"k", "m", "g"}) {
    bytes *= 1024;
    if (symbol == prefix || symbol == prefix + "b" || symbol == prefix + "ib")
      return std::llround(std::clamp(bytes, -9e18, 9e18));
  }
  return std::nullopt;
}

}  // namespace warpline
