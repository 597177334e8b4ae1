#pragma once

#include <QDockWidget>
#include <QToolBar>

namespace warpline {

class MainWindow;

/// The commands that are used the most, the row filter, the search, and the colors with their legend.
[[nodiscard]] QToolBar* makeToolBar(MainWindow& window);

/// Gives a panel a slim title bar with a button that closes it.
void setPanelTitle(QDockWidget& dock, QWidget* title);
void setPanelTitle(QDockWidget& dock, const QString& title);

}  // namespace warpline
