#include "app/gui/application.h"

#include <clocale>

#include "app/gui/main_window.h"

namespace warpline {

Application::Application(int& argc, char** argv) : QApplication(argc, argv) {
  // Qt takes up the user's locale, under which C's functions would read and write "1,5".
  std::setlocale(LC_NUMERIC, "C");
  setApplicationName("Warpline");
  setDesktopFileName("warpline");
  setWindowIcon(QIcon(":/warpline.png"));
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
