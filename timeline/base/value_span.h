#pragma once

#include <algorithm>
#include <limits>

namespace warpline {

/// The lowest and the highest of some numbers.
struct ValueSpan {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();

  [[nodiscard]] bool empty() const { return lowest > highest; }
  void include(double value) { include({value, value}); }
  void include(ValueSpan other) {
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
  }
  friend bool operator==(const ValueSpan&, const ValueSpan&) = default;
};

}  // namespace warpline
