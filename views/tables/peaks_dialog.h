#pragma once

#include <QWidget>

#include "views/session/session.h"

namespace warpline {

/// Lets the user give the peaks of a GPU that Warpline does not know.
void askForPeaks(Session& session, QWidget* parent);

}  // namespace warpline
