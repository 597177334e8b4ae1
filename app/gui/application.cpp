#include "app/gui/application.h"

#include <QDir>
#include <QFontDatabase>

#include <clocale>

#include "app/gui/main_window.h"
#include "timeline/platform/folders.h"
#include "views/common/qt_text.h"

namespace warpline {

Application::Application(int& argc, char** argv) : QApplication(argc, argv) {
  // Qt takes up the user's locale, under which C's functions would read and write "1,5".
  std::setlocale(LC_NUMERIC, "C");
  setApplicationName("Warpline");
  setDesktopFileName("warpline");
  setWindowIcon(QIcon(":/warpline.png"));
  // A package for a system that lacks the fonts brings them along.
  for (const QFileInfo& font : QDir(fromPath(programFolder() / "fonts")).entryInfoList(QDir::Files))
    QFontDatabase::addApplicationFont(font.filePath());
}

void Application::useNoDisplay() {
  setEnvironmentVariable("QT_QPA_PLATFORM", "offscreen");
  // On Windows, that platform looks for fonts nowhere else.
  if (kIsWindows) setEnvironmentVariable("QT_QPA_FONTDIR", systemFontsFolder().string());
}

bool Application::notify(QObject* receiver, QEvent* event) {
  try {
    return QApplication::notify(receiver, event);
  } catch (const DamagedCache&) {
    for (QWidget* widget : topLevelWidgets()) {
      if (auto* window = qobject_cast<MainWindow*>(widget)) window->session().background().reportFailure();
    }
    return true;
  }
}

}  // namespace warpline
