#pragma once

#include "views/session/session.h"

namespace warpline {

// The ways of choosing what the tables are about.

/// Makes the tables be about the selected range, or else the outermost range that led to the selection.
void scopeToSelectedRange(Session& session);
void scopeWithoutWarmUp(Session& session);
/// Adds the current row to the chosen rows, or takes it out.
void toggleRowInScope(Session& session);
[[nodiscard]] bool canScopeToRow(const Session& session);

}  // namespace warpline
