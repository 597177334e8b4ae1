#pragma once

#include "importers/sqlite/database.h"
#include "timeline/store/trace_builder.h"

namespace warpline {

[[nodiscard]] bool isNsysExport(const Database& database);

/// Reads an Nsight Systems SQLite export of any age. It goes by the tables and columns that it finds, not by version.
void importNsys(Database& database, TraceBuilder& builder);

}  // namespace warpline
