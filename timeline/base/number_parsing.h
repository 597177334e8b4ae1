#pragma once

#include <optional>
#include <string_view>

#include "timeline/base/time.h"

namespace warpline {

/// Reads a decimal number, with any exponent, times 10^`scale`, rounded to the nearest whole and never through a
/// double. Nothing if `text` is no such number; a number too large for 63 bits gives the largest that fits.
[[nodiscard]] std::optional<std::int64_t> parseScaled(std::string_view text, int scale);
/// Reads a number that has no fraction, up to 9.2e12: "4096", "4.096e3".
[[nodiscard]] std::optional<std::int64_t> parseWholeNumber(std::string_view text);
/// Reads "1.5ms", "20 us", "1.060 123 456 s"; a bare number is nanoseconds.
[[nodiscard]] std::optional<Duration> parseDuration(std::string_view text);
/// Reads "4096", "48K", "1.5 MiB".
[[nodiscard]] std::optional<std::int64_t> parseBytes(std::string_view text);

}  // namespace warpline
