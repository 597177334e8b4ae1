#pragma once

namespace warpline {

class MainWindow;

/// Every key, by menu, and what the mouse does.
void showShortcutSheet(MainWindow& window);

}  // namespace warpline
