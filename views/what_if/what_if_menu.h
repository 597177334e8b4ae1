#pragma once

#include <QMenu>

#include "views/session/session.h"

namespace warpline {

/// Adds a What if submenu with the changes that suit an event, if there are any. Choosing one adds it to the session's.
void addWhatIfMenu(QMenu& menu, Session& session, EventRef event);

}  // namespace warpline
