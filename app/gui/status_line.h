#pragma once

#include <QStatusBar>

namespace warpline {

class MainWindow;

/// Says what the trace holds and whether anything was amiss with it, and shows the session's status messages.
[[nodiscard]] QStatusBar* makeStatusLine(MainWindow& window);

}  // namespace warpline
