#pragma once

#include <QWidget>

namespace warpline {

class MainWindow;

/// Shown above the timeline while only a part of the trace is loaded; it says which, and offers the whole.
[[nodiscard]] QWidget* makePartBanner(MainWindow& window);

}  // namespace warpline
