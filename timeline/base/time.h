#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>
#include <vector>

namespace warpline {

struct Duration {
  std::int64_t ns = 0;

  friend constexpr auto operator<=>(Duration, Duration) = default;
  friend constexpr Duration operator+(Duration a, Duration b) { return {a.ns + b.ns}; }
  friend constexpr Duration operator-(Duration a, Duration b) { return {a.ns - b.ns}; }
  friend constexpr Duration operator*(Duration a, std::int64_t factor) { return {a.ns * factor}; }
  friend constexpr Duration operator/(Duration a, std::int64_t divisor) { return {a.ns / divisor}; }
  constexpr Duration& operator+=(Duration other) { return *this = *this + other; }

  [[nodiscard]] constexpr double real() const { return static_cast<double>(ns); }
};

/// A point on a trace's clock. Subtract two before going to double, which cannot hold times since 1970.
struct Time {
  std::int64_t ns = 0;

  friend constexpr auto operator<=>(Time, Time) = default;
  friend constexpr Time operator+(Time time, Duration offset) { return {time.ns + offset.ns}; }
  friend constexpr Time operator-(Time time, Duration offset) { return {time.ns - offset.ns}; }
  friend constexpr Duration operator-(Time a, Time b) { return {a.ns - b.ns}; }
};

/// Half-open: it holds `start` but not `end`.
struct TimeRange {
  Time start;
  Time end;

  [[nodiscard]] constexpr Duration length() const { return end - start; }
  [[nodiscard]] constexpr bool empty() const { return end <= start; }
  [[nodiscard]] constexpr bool contains(Time time) const { return start <= time && time < end; }
  /// Empty, but never reversed, if the two do not meet.
  [[nodiscard]] constexpr TimeRange clippedTo(TimeRange other) const {
    const Time from = std::max(start, other.start);
    return {from, std::max(from, std::min(end, other.end))};
  }
  [[nodiscard]] constexpr TimeRange joinedWith(TimeRange other) const {
    return {std::min(start, other.start), std::max(end, other.end)};
  }
  friend constexpr bool operator==(TimeRange, TimeRange) = default;
};

inline constexpr Duration kMicrosecond{1'000};
inline constexpr Duration kMillisecond{1'000'000};
inline constexpr Duration kSecond{1'000'000'000};

/// Every valid time lies within this, which leaves room to add and subtract them: the years 1824 to 2116.
inline constexpr TimeRange kAllTime{{-(std::int64_t{1} << 62) + 1}, {(std::int64_t{1} << 62) - 1}};

/// The start of a hull: joined with any range, it gives that range.
inline constexpr TimeRange kNoTime{kAllTime.end, kAllTime.start};

/// Adds without overflowing: a sum of many days-long ranges stops at the largest duration.
[[nodiscard]] constexpr Duration addSaturating(Duration a, Duration b) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  return {a.ns > kLargest - b.ns ? kLargest : a.ns + b.ns};
}

[[nodiscard]] constexpr double percentOf(Duration part, Duration whole) {
  return whole.ns == 0 ? 0 : 100 * part.real() / whole.real();
}

/// Adds `span` to spans that are sorted and apart, of which none starts later than it.
inline void extendUnion(std::vector<TimeRange>& spans, TimeRange span) {
  if (spans.empty() || span.start > spans.back().end) spans.push_back(span);
  spans.back().end = std::max(spans.back().end, span.end);
}

}  // namespace warpline
