#pragma once

#include <QPoint>
#include <QString>

#include "timeline/analysis/tool_command.h"

// The actions that ask the user something, show a window or use the clipboard. None of them blocks.

class QFileDialog;

namespace warpline {

class MainWindow;

/// Deletes itself once it is closed.
[[nodiscard]] QFileDialog* makeTraceChooser(MainWindow& window);
void askForTraces(MainWindow& window);
void askForFolder(MainWindow& window);
void askForPart(MainWindow& window);
void askToRecord(MainWindow& window);
void askForNsys(MainWindow& window);
void askForTime(MainWindow& window);
void showCalculator(MainWindow& window);
void showAbout(MainWindow& window);
/// Its text can be selected, and a button copies it.
void showMessage(MainWindow& window, const QString& text);
void showTimelineMenu(MainWindow& window, QPoint position, bool isOnEvent);

void copyWhatHasFocus(MainWindow& window);
void copyFullName(MainWindow& window);
void copyDetails(MainWindow& window);
void copyToolCommand(MainWindow& window, Tool tool);

}  // namespace warpline
