#pragma once

#include "timeline/base/job.h"
#include "timeline/model/trace_columns.h"

namespace warpline {

/// Checksums find damage, but anyone can write a store with right checksums. This reads all of a store that was made
/// elsewhere, and throws DamagedCache unless it has the structure that TraceBuilder gives and that readers rely on:
/// every id and range within its table, the rows a tree, and the lanes in order.
void checkStructure(const TraceColumns& columns, const Job& job);

}  // namespace warpline
