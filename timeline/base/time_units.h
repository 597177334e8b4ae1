#pragma once

#include <array>
#include <string_view>

#include "timeline/base/time.h"

namespace warpline {

struct TimeUnit {
  std::string_view symbol;
  Duration length;
  /// Its length is ten to this power.
  int digits;
};

inline constexpr auto kTimeUnits =
    std::to_array<TimeUnit>({{"s", kSecond, 9}, {"ms", kMillisecond, 6}, {"µs", kMicrosecond, 3}, {"ns", {1}, 0}});

}  // namespace warpline
