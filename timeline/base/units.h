#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "timeline/base/time.h"

namespace warpline {

/// "282.0 µs", "11.14 ms", "704 ns".
[[nodiscard]] std::string formatDuration(double nanoseconds);
[[nodiscard]] inline std::string formatDuration(Duration duration) { return formatDuration(duration.real()); }
/// For an estimate, with two significant digits: "1.1 ms", "280 µs".
[[nodiscard]] std::string formatRoughly(Duration duration);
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
/// "770 TFLOP/s".
[[nodiscard]] std::string formatFlopRate(double flopsPerSecond);
/// "1.98 GHz".
[[nodiscard]] std::string formatFrequency(double hertz);

}  // namespace warpline
