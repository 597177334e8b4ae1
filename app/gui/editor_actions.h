#pragma once

#include <QString>

namespace warpline {

class MainWindow;

/// In the editor of the settings. The first time, it asks which that is.
void openInEditor(MainWindow& window, const QString& file, int line);
void askForEditor(MainWindow& window);

}  // namespace warpline
