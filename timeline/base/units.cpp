#include "timeline/base/units.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "timeline/base/text.h"
#include "timeline/base/time_units.h"

namespace warpline {
namespace {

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

}  // namespace

std::string formatDuration(double nanoseconds) {
  const double size = std::abs(nanoseconds);
  if (size >= 999.95e6) return fmt::format("{:.{}f} s", nanoseconds / 1e9, size < 1e11 ? 3 : 1);
  if (size >= 999.95e3) return fmt::format("{:.{}f} ms", nanoseconds / 1e6, size < 1e8 ? 2 : 1);
  if (size >= 999.5) return fmt::format("{:.{}f} µs", nanoseconds / 1e3, size < 1e4 ? 2 : 1);
  return fmt::format("{:.0f} ns", nanoseconds);
}

std::string formatRoughly(Duration duration) {
  Duration step{1};
  while (std::abs(duration.real()) / step.real() >= 99.5) step = step * 10;
  const Duration rounded = step * std::llround(duration.real() / step.real());
  Duration unit{1};
  while (unit < kSecond && std::abs(rounded.ns) / unit.ns >= 1000) unit = unit * 1000;
  return formatInUnit(rounded, unit, step);
}

std::string formatInUnit(Duration value, Duration unit, Duration step) {
  const TimeUnit& info = *std::ranges::find(kTimeUnits, unit, &TimeUnit::length);
  int decimals = info.digits;
  for (std::int64_t rest = step.ns; decimals > 0 && rest % 10 == 0; rest /= 10) --decimals;
  const std::int64_t size = std::abs(std::max(value.ns, -std::numeric_limits<std::int64_t>::max()));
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

std::string formatFrequency(double hertz) { return scaled(hertz, 1000, {"Hz", "kHz", "MHz", "GHz"}); }

std::string formatFlopRate(double flopsPerSecond) {
  const bool isTera = flopsPerSecond >= 1e12;
  const double scaled = flopsPerSecond / (isTera ? 1e12 : 1e9);
  return formatNumber(scaled >= 100 ? std::round(scaled) : scaled) + (isTera ? " TFLOP/s" : " GFLOP/s");
}

}  // namespace warpline
