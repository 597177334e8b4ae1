#pragma once

#include "importers/sqlite/database.h"
#include "timeline/store/trace_builder.h"

namespace warpline {

/// Its times stay as they are, so that figures match those of Nsight Systems.
inline constexpr TraceFormat kNsysFormat{"nsys", true, true};

/// Reads an Nsight Systems SQLite export of any age. It goes by the tables and columns that it finds, not by version.
void importNsys(Database& database, TraceBuilder& builder);

}  // namespace warpline
