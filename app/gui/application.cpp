#include "app/gui/application.h"

#include <clocale>

#include "app/gui/main_window.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

/// Three lanes of kernels.
QIcon makeIcon() {
  QPixmap pixmap(128, 128);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  drawRounded(painter, {0, 0, 128, 128}, themeOf(ThemeId::Dark).panel, 26);
  drawRounded(painter, {18, 22, 58, 24}, 0xFFE58FD0, 6);
  drawRounded(painter, {40, 52, 70, 24}, 0xFF4FB8D6, 6);
  drawRounded(painter, {28, 82, 44, 24}, 0xFFE9A452, 6);
  return {pixmap};
}

}  // namespace

Application::Application(int& argc, char** argv) : QApplication(argc, argv) {
  // Qt takes up the user's locale, under which C's functions would read and write "1,5".
  std::setlocale(LC_NUMERIC, "C");
  setApplicationName("Warpline");
  setWindowIcon(makeIcon());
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
