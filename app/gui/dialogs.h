#pragma once

#include <QString>

// The actions that ask the user something or show a window. None of them blocks.

class QDialog;
class QFileDialog;
class QWidget;

namespace warpline {

class MainWindow;

/// Both delete themselves once they are closed.
[[nodiscard]] QDialog* makeDialog(MainWindow& window, const QString& name, const QString& title,
                                  std::initializer_list<QWidget*> widgets);
[[nodiscard]] QFileDialog* makeTraceChooser(MainWindow& window);
void askForTraces(MainWindow& window);
void askForFolder(MainWindow& window);
void askForPart(MainWindow& window);
void askForHostPath(MainWindow& window);
void askToRecord(MainWindow& window);
void askForNsys(MainWindow& window);
void askForTime(MainWindow& window);
/// For the selected kernel, in every trace from now on.
void askForKernelColor(MainWindow& window);
void resetKernelColor(MainWindow& window);
[[nodiscard]] bool hasChosenColor(MainWindow& window);
void showCalculator(MainWindow& window);
void showAbout(MainWindow& window);
/// Its text can be selected, and a button copies it.
void showMessage(MainWindow& window, const QString& text);
}  // namespace warpline
