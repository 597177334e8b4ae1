#pragma once

namespace warpline {

class MainWindow;

/// A list of all that can be done now, which narrows as the user types; Enter runs the chosen one.
void showCommandPalette(MainWindow& window);

/// Every key, by menu, and what the mouse does.
void showShortcutSheet(MainWindow& window);

}  // namespace warpline
