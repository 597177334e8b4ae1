#pragma once

#include "importers/sqlite/database.h"
#include "timeline/store/trace_builder.h"

namespace warpline {

/// Its times stay as they are, so that figures match those of Nsight Systems.
inline constexpr TraceFormat kNsysFormat{"nsys", true, true};

/// Reads the records of an Nsight Systems export or report of any age. It goes by the tables and columns that it finds,
/// not by version.
void importNsysTables(TableSource& source, TraceBuilder& builder);
/// The same for an export, with a diagnostic for its other tables.
void importNsys(Database& database, TraceBuilder& builder);

}  // namespace warpline
