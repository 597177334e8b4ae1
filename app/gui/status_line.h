#pragma once

#include <QStatusBar>

namespace warpline {

class MainWindow;

/// Says what the trace holds and whether anything was amiss with it, and shows the session's passing remarks.
[[nodiscard]] QStatusBar* makeStatusLine(MainWindow& window);

/// Shown above the timeline while only a part of the trace is loaded; it says which, and offers the whole.
[[nodiscard]] QWidget* makePartBanner(MainWindow& window);

}  // namespace warpline
