#pragma once

#include "views/session/session.h"

namespace warpline {

/// The view, the rows and the selection of a session that shows a preview, in terms of the whole trace.
[[nodiscard]] ViewState viewCarriedTo(const TraceSet& whole, const Session& preview);

}  // namespace warpline
