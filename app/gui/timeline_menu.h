#pragma once

#include <QPoint>

namespace warpline {

class MainWindow;

/// The context menu: what can be done with the event, the stretch of time and the row that are selected.
void showTimelineMenu(MainWindow& window, QPoint position, bool isOnEvent);

}  // namespace warpline
