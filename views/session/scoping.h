#pragma once

#include "views/session/session.h"

namespace warpline {

// The ways of choosing what the tables are about.

/// The selected range, operator or frame; or else the outermost range, or operator, that led to the selection.
/// Where there is none, it tells the user.
[[nodiscard]] std::optional<EventRef> requireRange(Session& session);
void scopeToSelectedRange(Session& session);
/// Turns to one run of a comparison. A range or row of the other is let go.
void scopeToSide(Session& session, Side side);
/// The GPU work among the selected events.
void scopeToSelectedEvents(Session& session);
/// Leaves the selected rows out of the scope, or takes them back in.
void toggleRowExcluded(Session& session);
/// Adds the selected rows to those of the scope, or takes them out.
void toggleRowInScope(Session& session);
[[nodiscard]] bool canScopeToRow(const Session& session);

}  // namespace warpline
