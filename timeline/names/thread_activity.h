#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace warpline {

/// What a sampled thread does. Recordings hold these numbers.
enum class ThreadActivity : std::uint8_t { Running, Asleep, Reading, WaitingForGil, CollectingGarbage };

/// A sampled stack ends in a frame whose name starts like one of these, unless its thread just runs.
inline constexpr auto kActivityFrames = std::to_array<std::string_view>(
    {"", "[asleep]", "[reading a file]", "[waiting for the GIL]", "[garbage collection]"});

[[nodiscard]] constexpr ThreadActivity activityOfFrame(std::string_view name) {
  const auto found = std::find_if(kActivityFrames.begin() + 1, kActivityFrames.end(),
                                  [name](std::string_view start) { return name.starts_with(start); });
  return found == kActivityFrames.end() ? ThreadActivity::Running
                                        : static_cast<ThreadActivity>(found - kActivityFrames.begin());
}

}  // namespace warpline
