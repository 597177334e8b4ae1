#pragma once

#include <cstdint>

namespace warpline::injected {

/// Nanoseconds since 1970, as all times in a spool are.
[[nodiscard]] std::int64_t now();

/// CUPTI counts from 1970 too, but under WSL from the system's start. Given one of its readings, this finds its clock,
/// and from then on now() ticks with that one, so that the two cannot drift apart.
void followClockOf(std::uint64_t cuptiNow);

/// 0 stays 0, which is no time.
[[nodiscard]] std::int64_t fromCupti(std::uint64_t timestamp);

}  // namespace warpline::injected
