#pragma once

#include <vector>

#include "timeline/model/trace_columns.h"

namespace warpline {

/// An allocation or a free.
struct MemoryChange {
  Time time;
  /// With the counter and the process, it tells blocks apart.
  std::int64_t address = 0;
  /// 0 or less for a free.
  std::int64_t bytes = 0;
  RowId counter = RowId::None;
  RowId process = RowId::None;
  RowId thread = RowId::None;
  /// See Allocation::stack.
  NameId stack = NameId::None;
};

/// By start. A free of a block that was made before the recording is left out.
[[nodiscard]] std::vector<Allocation> pairAllocations(std::vector<MemoryChange> changes);

}  // namespace warpline
