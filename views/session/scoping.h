#pragma once

#include "views/session/session.h"

namespace warpline {

// The ways of choosing what the tables are about.

/// The selected range, operator or frame; or else the outermost range, or operator, that led to the selection.
/// Where there is none, it tells the user.
[[nodiscard]] std::optional<EventRef> requireRange(Session& session);
void scopeToSelectedRange(Session& session);
void scopeWithoutWarmUp(Session& session);
/// Turns to one run of a comparison. A range or row of the other is let go.
void scopeToSide(Session& session, Side side);
/// Adds the current row to the chosen rows, or takes it out.
void toggleRowInScope(Session& session);
[[nodiscard]] bool canScopeToRow(const Session& session);

}  // namespace warpline
