#pragma once

#include "importers/sqlite/database.h"
#include "timeline/store/trace_builder.h"

namespace warpline {

[[nodiscard]] bool isNvprofDatabase(const Database& database);

/// Reads a database of nvprof or the Visual Profiler. Its tables mirror CUPTI's records.
void importNvprof(Database& database, TraceBuilder& builder);

}  // namespace warpline
