#pragma once

#include <cstdint>
#include <vector>

#include "timeline/analysis/occupancy_table.h"
#include "timeline/platform/file.h"

namespace warpline {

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

/// Reads launches from CSV as programs and spreadsheets save it. An error names the line, the column and the value.
[[nodiscard]] std::vector<OccupancyCase> readOccupancyBatch(const Path& path);

}  // namespace warpline
