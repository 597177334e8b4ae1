#pragma once

namespace warpline {

class MainWindow;

/// A list of all that can be done now, which narrows as the user types; Enter runs the chosen one.
void showCommandPalette(MainWindow& window);

}  // namespace warpline
