#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "timeline/model/counter.h"
#include "timeline/model/event.h"

namespace warpline {

/// "282.0 µs", "11.14 ms", "704 ns".
[[nodiscard]] std::string formatDuration(double nanoseconds);
[[nodiscard]] inline std::string formatDuration(Duration duration) { return formatDuration(duration.real()); }
/// To the nanosecond: "1.060 123 456 s".
[[nodiscard]] std::string formatTime(Time time);
/// In `unit`, which is a power of 1000 ns up to a second, with the decimals that multiples of `step` need: "0.8 ms".
[[nodiscard]] std::string formatInUnit(Duration value, Duration unit, Duration step);
/// "4 MiB", "3.91 KiB".
[[nodiscard]] std::string formatBytes(double bytes);
/// "25.3 GB/s", in powers of 1000 as buses are rated.
[[nodiscard]] std::string formatBandwidth(double bytesPerSecond);
/// "1,234,567".
[[nodiscard]] std::string formatCount(std::int64_t count);
/// "1 kernel", "2 kernels".
[[nodiscard]] std::string formatCount(std::int64_t count, std::string_view noun);
/// "25%", "12.5%", "<0.1%".
[[nodiscard]] std::string formatPercent(double percent);
/// At most three or four significant digits: "15.5", "0.00095".
[[nodiscard]] std::string formatNumber(double value);
[[nodiscard]] std::string formatCounterValue(double value, CounterUnit unit);
/// "4096", "8 × 16"; trailing ones are left out.
[[nodiscard]] std::string formatDim3(Dim3 size);

/// Reads a decimal number, with any exponent, times 10^`scale`, rounded to the nearest whole and never through a
/// double. Nothing if `text` is no such number; a number too large for 63 bits gives the largest that fits.
[[nodiscard]] std::optional<std::int64_t> parseScaled(std::string_view text, int scale);
/// The same for a number that has no fraction: "4096", "4.096e3".
[[nodiscard]] std::optional<std::int64_t> parseWholeNumber(std::string_view text);
/// Reads "1.5ms", "20 us", "1.060 123 456 s"; a bare number is nanoseconds.
[[nodiscard]] std::optional<Duration> parseDuration(std::string_view text);
/// Reads "4096", "48K", "1.5 MiB".
[[nodiscard]] std::optional<std::int64_t> parseBytes(std::string_view text);

}  // namespace warpline
