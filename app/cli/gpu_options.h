#pragma once

#include <string_view>

#include "occupancy/occupancy.h"

namespace warpline {

// Checks what the user says of a GPU and of a launch on it.

/// Throws an InputError that says what `what` must be.
int inRange(std::string_view what, std::int64_t value, std::int64_t lowest, std::int64_t highest);

/// Reads a compute capability that the table of GPUs has, or throws an InputError that lists them.
[[nodiscard]] GpuLimits requireKnownGpu(std::string_view capability);

/// A launch as the user gave it.
struct GivenNeeds {
  std::int64_t threads = 0;
  std::int64_t registers = 0;
  std::int64_t sharedBytes = 0;
  std::int64_t barriers = 1;
  /// -1 for no preference.
  std::int64_t carveOutPercent = -1;
};

/// Throws an InputError for a value that means nothing. One that is only too large for a GPU gives 0 blocks instead.
[[nodiscard]] BlockNeeds checkedNeeds(const GivenNeeds& given);

}  // namespace warpline
