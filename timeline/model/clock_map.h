#pragma once

#include <cmath>

#include "timeline/base/time.h"

namespace warpline {

/// Places one trace on the clock that all open traces share.
struct ClockMap {
  Duration offset;
  /// Shared nanoseconds gained in each local one, counted from `pivot`.
  double drift = 0;
  Time pivot;

  [[nodiscard]] Time toShared(Time local) const {
    return local + offset + Duration{drift == 0 ? 0 : std::llround((local - pivot).real() * drift)};
  }
  [[nodiscard]] Time toLocal(Time shared) const {
    if (!kAllTime.contains(shared) || shared == kAllTime.start) return shared;
    const Time moved = shared - offset;
    return moved - Duration{drift == 0 ? 0 : std::llround((moved - pivot).real() * drift / (1 + drift))};
  }
  [[nodiscard]] TimeRange toShared(TimeRange local) const { return {toShared(local.start), toShared(local.end)}; }
  [[nodiscard]] TimeRange toLocal(TimeRange shared) const { return {toLocal(shared.start), toLocal(shared.end)}; }
};

}  // namespace warpline
