#include <QApplication>
#include <QMenu>
#include <QThread>
#include <QTimer>

#include <random>

#include "tests/support/ranks.h"
#include "tests/views/test_window.h"
#include "timeline/platform/folders.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// Sends what a user could, through the window system's path, and seldom waits for the result.
class Monkey {
 public:
  Monkey(TestWindow& window, std::uint64_t seed)
      : w_(window), random_(static_cast<std::uint32_t>(seed)), files_{generateRanks(3, 1), writeFile("no trace")} {
    for (const char* name :
         {"contexts.sqlite", "stalls.sqlite", "graph_level.sqlite", "jax.trace.json.gz", "torch_stacks.json.gz"})
      files_.push_back(writeFile(readFile(dataFile(name))));
    for (const Actions::Entry& entry : w_.window.actions().entries()) {
      for (const QKeySequence& keys : entry.action->shortcuts()) keys_.push_back(keys[0]);
    }
    for (const Qt::Key key : {Qt::Key_Return, Qt::Key_Escape, Qt::Key_Tab, Qt::Key_Backspace, Qt::Key_Down,
                              Qt::Key_Right, Qt::Key_End, Qt::Key_E, Qt::Key_1, Qt::Key_Slash})
      keys_.insert(keys_.end(), 4, key);
    // Some of Qt's own menus wait for an answer in a loop of their own.
    QObject::connect(&answering_, &QTimer::timeout, [this] {
      auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
      if (menu == nullptr || QThread::currentThread()->loopLevel() == 0) return;
      for (int i = static_cast<int>(answers_() % 6); i >= 0; --i) QTest::keyClick(menu, Qt::Key_Down);
      QTest::keyClick(menu, answers_() % 2 == 0 ? Qt::Key_Return : Qt::Key_Escape);
    });
    answering_.start(5);
  }

  void act() {
    const int choice = below(100);
    if (choice < 2 || (!w_.session.hasTraces() && choice < 20)) {
      openSomething();
    } else if (choice < 5) {
      w_.window.resize(900 + below(700), 600 + below(400));
    } else if (choice < 10) {
      const std::vector<Actions::Entry>& entries = w_.window.actions().entries();
      if (QAction* action = entries[below(std::ssize(entries))].action; action->isEnabled()) action->trigger();
    } else if (choice < 50) {
      const QKeyCombination key = keys_[below(std::ssize(keys_))];
      const QString text =
          key.key() < Qt::Key_AsciiTilde ? QString(QChar(static_cast<char16_t>(key.key()))) : QString();
      // One event at a time, since any may close the window that it goes to.
      for (const bool isPress : {true, false})
        QTest::simulateEvent(front().windowHandle(), isPress, key.key(), key.keyboardModifiers(), text, false);
    } else {
      usePointer();
    }
    QCoreApplication::processEvents();
    tidy();
    if (below(25) == 0) w_.settle();
  }

  void dismissAll() {
    while (QWidget* popup = QApplication::activePopupWidget()) popup->close();
    for (QDialog* dialog : w_.window.findChildren<QDialog*>()) dialog->close();
  }

 private:
  int below(std::int64_t limit) { return static_cast<int>(static_cast<std::int64_t>(random_()) % limit); }
  QWidget& front() const {
    if (QWidget* popup = QApplication::activePopupWidget()) return *popup;
    QWidget* modal = QApplication::activeModalWidget();
    return modal != nullptr ? *modal : w_.window;
  }

  void openSomething() {
    const Path& file = files_[below(std::ssize(files_))];
    // A file that has changed is imported again, which leaves time to interrupt it.
    if (below(2) == 0 && is_regular_file(file))
      std::filesystem::last_write_time(file, std::filesystem::file_time_type::clock::now());
    const QStringList paths{QString::fromStdString(file.string())};
    w_.session.hasTraces() && below(4) == 0 ? w_.window.compareWith(paths) : w_.window.openFiles(paths);
    if (below(6) == 0) w_.window.closeTraces();
    if (below(6) == 0) w_.window.escape();
  }

  void usePointer() {
    constexpr std::array kButtons{Qt::LeftButton, Qt::LeftButton,   Qt::LeftButton,
                                  Qt::LeftButton, Qt::MiddleButton, Qt::RightButton};
    constexpr std::array kModifiers{Qt::NoModifier, Qt::NoModifier, Qt::ControlModifier, Qt::ShiftModifier};
    const QSize size = front().size();
    const QPointer<QWindow> window = front().windowHandle();
    const QPoint from(below(size.width()), below(size.height()));
    const QPoint to(below(size.width()), below(size.height()));
    const Qt::MouseButton button = kButtons.at(below(kButtons.size()));
    const Qt::KeyboardModifiers modifiers = kModifiers.at(below(kModifiers.size()));
    const int gesture = below(6);
    QTest::mouseMove(window, from);
    if (gesture == 0) return;
    if (gesture == 1) {
      QWheelEvent wheel(from, window->mapToGlobal(from), {}, {0, 120 * (below(21) - 10)}, Qt::NoButton, modifiers,
                        Qt::NoScrollPhase, false);
      QCoreApplication::sendEvent(window, &wheel);
      return;
    }
    for (int clicks = gesture == 2 ? 2 : 1; clicks > 0 && window; --clicks) {
      QTest::mousePress(window, button, modifiers, from);
      if (window && gesture == 3) QTest::mouseMove(window, to);
      QTest::mouseRelease(window ? window.data() : w_.window.windowHandle(), button, modifiers,
                          gesture == 3 ? to : from, 1);
    }
  }

  /// Random input must run no command and write no file, so only the palette may stay.
  void tidy() {
    for (QDialog* dialog : w_.window.findChildren<QDialog*>()) {
      if (dialog->objectName() != "palette") dialog->close();
    }
    if (below(4) == 0) dismissAll();
    if (!w_.window.isVisible()) w_.window.show();
    if (QApplication::activeWindow() == nullptr) w_.window.activateWindow();
  }

  TestWindow& w_;
  std::mt19937 random_;
  QTimer answering_;
  /// Apart, since how often a menu is answered depends on timing.
  std::mt19937 answers_{1};
  std::vector<Path> files_;
  std::vector<QKeyCombination> keys_;
};

}  // namespace

TEST_CASE("the window survives 10,000 random inputs, with traces opened and closed during loads") {
  TestWindow w;
  Monkey monkey(w, std::stoul(environmentVariable("WARPLINE_MONKEY_SEED").value_or("1")));
  for (int i = 0; i < 10'000; ++i) monkey.act();
  monkey.dismissAll();
  w.window.openSample();
  w.settle();
  CHECK(totals(w.session.request().traces).kernels == 64);
}
