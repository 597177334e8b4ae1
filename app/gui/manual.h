#pragma once

#include <QString>

#include "timeline/platform/file.h"

namespace warpline {

class MainWindow;

/// Holds README.md and docs/, beside the program in a build folder or under the prefix of an installation.
[[nodiscard]] Path manualFolder();

/// Opens the manual at a page of docs/, such as "window.md#search".
void showManual(MainWindow& window, const QString& page);

/// At the page for the view that has the keyboard.
void showManualForFocus(MainWindow& window);

}  // namespace warpline
