#include "tests/views/test_window.h"

#include <QApplication>

#include <utility>

#include "app/gui/screenshot.h"
#include "views/rows/line_text.h"

namespace warpline::test {
namespace {

std::vector<std::string>& qtWarnings() {
  static std::vector<std::string> warnings;
  return warnings;
}

Persistence inDarkTheme(Persistence persistence) {
  applyTheme(ThemeId::Dark);
  return persistence;
}

QWidget* keyTarget(QWidget& window) {
  QWidget* popup = QApplication::activePopupWidget();
  QWidget* focused = popup != nullptr ? popup->focusWidget() : QApplication::focusWidget();
  if (focused != nullptr) return focused;
  return popup != nullptr ? popup : &window;
}

}  // namespace

void noteQtMessage(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
  // The platform without a display says what it cannot do.
  if (type != QtDebugMsg && type != QtInfoMsg && !message.startsWith("This plugin does not support"))
    qtWarnings().push_back(message.toStdString());
}

TestWindow::TestWindow(const Path& file, Persistence persistence, Start start) : window(inDarkTheme(persistence)) {
  if (!file.empty()) window.openFiles({QString::fromStdString(file.string())});
  show(start);
}

TestWindow::TestWindow(Traces traces) : window(inDarkTheme(Persistence::Off)) {
  window.showTraces(std::move(traces));
  show(Start::Fixed);
}

TestWindow::~TestWindow() {
  window.close();
  const std::vector<std::string> warnings = std::exchange(qtWarnings(), {});
  CAPTURE(warnings);
  CHECK(warnings.empty());
}

void TestWindow::show(Start start) {
  window.setWindowState(Qt::WindowNoState);
  window.resize(1600, 1000);
  window.show();
  window.activateWindow();
  settle();
  if (start == Start::AsForUsers || !session.hasTraces()) return;
  window.resizeDocks({&window.tablesDock()}, {330}, Qt::Vertical);
  settle();
  if (window.preferences().store() == nullptr) {
    session.open(session.request().traces);
    // While time is selected, the view does not turn to the steps.
    session.selectTime(TimeRange());
    settle();
    session.selectTime(std::nullopt);
  }
  if (!session.traces().isComparison()) window.showTable(kKernelsTab);
  window.timeline().setFocus();
  settle();
}

void TestWindow::clickWith(Qt::KeyboardModifiers modifiers, QPoint point) {
  QTest::mouseClick(orTimeline(nullptr), Qt::LeftButton, modifiers, point);
  settle();
}

void TestWindow::chooseFile(const Path& file) {
  find<QLineEdit>("fileNameEdit").setText(QString::fromStdString(file.string()));
  QTest::keyClick(&find<QLineEdit>("fileNameEdit"), Qt::Key_Return);
  settle();
}

void TestWindow::settle() {
  waitUntilIdle(session.background());
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  // No window manager is here to give the focus back when a dialog closes.
  if (QApplication::activeWindow() == nullptr || !QApplication::activeWindow()->isVisible()) window.activateWindow();
  waitUntilIdle(session.background());
}

void TestWindow::press(const char* keys) {
  for (const QString& key : QString(keys).split(' ')) {
    const QKeyCombination combination = QKeySequence(key)[0];
    QTest::keyClick(keyTarget(window), combination.key(), combination.keyboardModifiers());
    settle();
  }
}

void TestWindow::type(const QString& text) {
  QTest::keyClicks(keyTarget(window), text);
  settle();
}

void TestWindow::click(QPoint point, Qt::MouseButton button, QWidget* widget) {
  QTest::mouseClick(orTimeline(widget), button, {}, point);
  settle();
}

void TestWindow::doubleClick(QPoint point, QWidget* widget) {
  QTest::mouseClick(orTimeline(widget), Qt::LeftButton, {}, point);
  QTest::mouseDClick(orTimeline(widget), Qt::LeftButton, {}, point);
  settle();
}

void TestWindow::drag(QPoint from, QPoint to, Qt::MouseButton button, QWidget* widget) {
  widget = orTimeline(widget);
  QTest::mousePress(widget, button, {}, from);
  for (const QPoint point : {(from + to) / 2, to}) {
    QMouseEvent move(QEvent::MouseMove, point, widget->mapToGlobal(point), Qt::NoButton, button, {});
    QApplication::sendEvent(widget, &move);
  }
  QTest::mouseRelease(widget, button, {}, to);
  settle();
}

void TestWindow::wheel(QPoint point, QPoint notches, Qt::KeyboardModifiers modifiers) {
  QWheelEvent event(point, orTimeline(nullptr)->mapToGlobal(point), {}, notches * 120, Qt::NoButton, modifiers,
                    Qt::NoScrollPhase, false);
  QApplication::sendEvent(orTimeline(nullptr), &event);
  settle();
}

void TestWindow::chooseFromMenu(QPoint point, const QString& entry) {
  QContextMenuEvent event(QContextMenuEvent::Mouse, point, orTimeline(nullptr)->mapToGlobal(point));
  QApplication::sendEvent(orTimeline(nullptr), &event);
  auto& menu = find<QMenu>("timeline-menu");
  const QList<QAction*> actions = menu.actions();
  const auto found = std::find_if(actions.begin(), actions.end(),
                                  [&](const QAction* action) { return action->text().startsWith(entry); });
  REQUIRE(found != actions.end());
  click(menu.actionGeometry(*found).center(), Qt::LeftButton, &menu);
}

void TestWindow::command(const QString& words) {
  press("Ctrl+K");
  type(words);
  press("Return");
}

void TestWindow::clickLink(const std::string& lineTitle, const QString& link) {
  const Line& target = line(lineTitle);
  const std::vector<TimelineGeometry::Link> links = layout().linksOf(target);
  const auto found = std::ranges::find(links, link, &TimelineGeometry::Link::text);
  REQUIRE(found != links.end());
  click(found->box.center());
}

void TestWindow::followLink(const QString& label, int position, const QObject* within) {
  find<QLabel>(label, within).setFocus(Qt::TabFocusReason);
  for (int i = 0; i <= position; ++i) QTest::keyClick(&find<QLabel>(label, within), Qt::Key_Tab);
  press("Return");
}

std::vector<std::string> TestWindow::titles() const {
  std::vector<std::string> all;
  for (const Line& each : session.rows().lines())
    all.push_back(titleOf(session.traces(), session.rows().choices(), each));
  return all;
}

const Line& TestWindow::line(const std::string& title) {
  const std::vector<std::string> all = titles();
  const auto found = std::ranges::find(all, title);
  INFO("no line is titled " << title);
  REQUIRE(found != all.end());
  const Line& wanted = session.rows().lines()[static_cast<std::size_t>(found - all.begin())];
  window.timeline().verticalScrollBar()->setValue(layout().scrollToShow(wanted));
  return wanted;
}

QPoint TestWindow::header(const std::string& title) {
  const Line& target = line(title);
  return {120, layout().topOf(target) + 8};
}

QPoint TestWindow::pointOf(EventRef event, const std::string& title) {
  const Line& target = line(title);
  const TimeRange span = session.traces().spanOf(event);
  return layout()
      .eventBox(target, findInLanes(target.lanes, event.event, span.start).value().lane, span)
      .center()
      .toPoint();
}

QRgb TestWindow::pixel(QPoint point) const { return orTimeline(nullptr)->grab().toImage().pixel(point); }

std::string TestWindow::selectedName() const {
  return session.selection()
             ? std::string(session.traces().shortName(session.traces().nameOf(session.selection()->event)))
             : "";
}

std::string TestWindow::cell(int row, std::string_view key) const {
  const auto& model = *static_cast<const TableModel*>(table().model());
  return model.index(row, static_cast<int>(model.table()->findColumn(key).value())).data().toString().toStdString();
}

}  // namespace warpline::test
