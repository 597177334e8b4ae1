#pragma once

#include <QDialog>
#include <QTest>

#include "app/gui/main_window.h"
#include "tests/support/catch.h"
#include "tests/support/traces.h"

namespace warpline::test {

void noteQtMessage(QtMsgType type, const QMessageLogContext& context, const QString& message);

enum class Start : std::uint8_t {
  /// On the Kernels tab and the busiest stretch, with the median launch of the heaviest kernel selected.
  Fixed,
  AsForUsers,
};

/// The real window, driven by real input events. Each helper waits until the window has nothing left to do.
/// A Qt warning while it is open fails the test.
class TestWindow {
 public:
  explicit TestWindow(const Path& file = dataFile("contexts.sqlite"), Persistence persistence = Persistence::Off,
                      Start start = Start::Fixed);
  explicit TestWindow(Traces traces);
  ~TestWindow();

  MainWindow window;
  Session& session = window.session();

  void settle();
  /// Keys as in the table of actions, apart by spaces, sent to whatever has the focus.
  void press(const char* keys);
  void type(const QString& text);
  void click(QPoint point, Qt::MouseButton button = Qt::LeftButton, QWidget* widget = nullptr);
  void doubleClick(QPoint point, QWidget* widget = nullptr);
  void clickWith(Qt::KeyboardModifiers modifiers, QPoint point);
  /// Types a path into the file dialog that is open, and confirms it.
  void chooseFile(const Path& file);
  void drag(QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton, QWidget* widget = nullptr);
  void wheel(QPoint point, QPoint notches, Qt::KeyboardModifiers modifiers = {});
  /// Right-clicks the timeline, and clicks the entry whose text starts so.
  void chooseFromMenu(QPoint point, const QString& entry);
  /// Through the command palette.
  void command(const QString& words);
  void clickLink(const std::string& lineTitle, const QString& link);

  /// Tabs to that link of the label with this object name, and presses Enter.
  void followLink(const QString& label, int position, const QObject* within = nullptr);

  [[nodiscard]] TimelineGeometry layout() const { return window.timeline().layout(); }
  [[nodiscard]] std::vector<std::string> titles() const;
  /// The first line with this title, scrolled into view.
  [[nodiscard]] const Line& line(const std::string& title);
  [[nodiscard]] QPoint header(const std::string& title);
  /// The middle of an event on a line, in the timeline's viewport.
  [[nodiscard]] QPoint pointOf(EventRef event, const std::string& title);
  [[nodiscard]] QRgb pixel(QPoint point) const;
  [[nodiscard]] EventRef named(std::string_view name) const { return eventNamed(session.request().traces, name); }
  [[nodiscard]] std::string selectedName() const;
  [[nodiscard]] SlidingView& table() const { return window.tables().currentPage()->view(); }
  /// In the table's viewport.
  [[nodiscard]] QPoint rowPoint(int row, int x = 150) const { return {x, table().rowViewportPosition(row) + 10}; }
  [[nodiscard]] std::string cell(int row, std::string_view key) const;

  [[nodiscard]] std::string verdict() const { return find<QWidget>("verdict").accessibleName().toStdString(); }
  template <typename Widget>
  [[nodiscard]] Widget& find(const QString& name = {}, const QObject* within = nullptr) const {
    auto* found = (within != nullptr ? within : &window)->findChild<Widget*>(name);
    REQUIRE(found != nullptr);
    return *found;
  }
  /// Without the marks that keep a figure and its unit on one line.
  [[nodiscard]] std::string label(const QString& name, const QObject* within = nullptr) const {
    return find<QLabel>(name, within).text().replace(QChar::Nbsp, ' ').remove(QChar(0x2060)).toStdString();
  }

 private:
  void show(Start start);
  [[nodiscard]] QWidget* orTimeline(QWidget* widget) const {
    return widget != nullptr ? widget : window.timeline().viewport();
  }
};

}  // namespace warpline::test
