#include <QApplication>

#include "tests/views/test_window.h"
#include "views/theme/oklch.h"
#include "views/timeline/hover.h"
#include "views/timeline/overview_strip.h"

using namespace warpline;
using namespace warpline::test;

namespace {

constexpr QPoint kPointer(811, 100);
constexpr const char* kDensity = "sph::density<96, float>";

/// A minute of nothing, with a thousand short kernels at each end, at times since 1970.
Traces minute() {
  return build([](TraceBuilder& b) {
    const RowId thread = b.rows().thread(b.rows().process(1, 1), 1);
    for (std::int64_t i = 0; i < 2000; ++i)
      addLaunch(b, thread, 1'790'857'026'000'000'001 + i * 20'000 + i / 1000 * 60'000'000'000, i == 1500 ? 11 : 10'000);
  });
}

}  // namespace

TEST_CASE("ctrl+wheel keeps the time under the pointer, and 30 notches go from a minute to a microsecond") {
  TestWindow w(minute());
  const Time anchor = w.layout().timeAt(kPointer.x());
  for (int notch = 1; notch <= 100; ++notch) {
    w.wheel(kPointer, {0, notch <= 50 ? 1 : -1}, Qt::ControlModifier);
    // The anchor is a whole nanosecond, which at the deepest zoom is many pixels wide.
    REQUIRE(w.layout().xOf(anchor) <= kPointer.x() + 1);
    REQUIRE(w.layout().xOf(anchor + Duration{1}) >= kPointer.x() - 1);
    if (notch == 30) CHECK(w.session.viewport().span() == Approx(1000).epsilon(0.1));
  }
  CHECK(w.layout().xOf(anchor) == Approx(kPointer.x()).margin(1));
}

TEST_CASE("a pinch zooms about the fingers") {
  TestWindow w;
  QWidget* viewport = w.window.timeline().viewport();
  const Viewport before = w.session.viewport();
  const Time anchor = w.layout().timeAt(kPointer.x());
  QNativeGestureEvent pinch(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(), 2, kPointer, kPointer,
                            viewport->mapToGlobal(kPointer), 1.0, {});
  QApplication::sendEvent(viewport, &pinch);
  CHECK(w.session.viewport().span() == Approx(before.span() / 2));
  CHECK(w.layout().xOf(anchor) == Approx(kPointer.x()).margin(1));
}

TEST_CASE("the wheel scrolls rows; shift+wheel, a swipe, a middle drag, keys and the bar pan") {
  TestWindow w;
  w.press("W W W");
  const auto pixelsPanned = [&](auto act) {
    const Viewport before = w.session.viewport();
    act();
    CHECK(w.session.viewport().span() == Approx(before.span()));
    return std::lround(before.xOf(w.session.viewport().origin));
  };
  w.session.rows().setHeight(800);
  CHECK(pixelsPanned([&] { w.wheel(kPointer, {0, -1}); }) == 0);
  CHECK(w.window.timeline().verticalScrollBar()->value() == 60);
  CHECK(pixelsPanned([&] { w.wheel(kPointer, {0, -1}, Qt::ShiftModifier); }) == 120);
  CHECK(pixelsPanned([&] { w.wheel(kPointer, {1, 0}); }) == -120);
  CHECK(pixelsPanned([&] { w.drag(kPointer, kPointer - QPoint(200, 0), Qt::MiddleButton); }) == 200);
  CHECK(pixelsPanned([&] { w.press("D Right"); }) > 100);
  CHECK(pixelsPanned([&] { w.press("A Left"); }) < -100);
  CHECK(pixelsPanned([&] { w.click({20, 5}, Qt::LeftButton, w.window.timeline().horizontalScrollBar()); }) < -500);
}

TEST_CASE("a click selects, a double click zooms, a drag selects time, F fits, and Back and Forward retrace that") {
  TestWindow w;
  CHECK(w.selectedName() == kDensity);
  const Viewport opening = w.session.viewport();
  const EventRef density = w.session.selection()->event;
  w.press("Esc");
  w.click(w.pointOf(density, "Context 3 · foam"));
  CHECK(w.session.selection().value().event == density);
  w.doubleClick(w.pointOf(density, "Context 3 · foam"));
  CHECK(w.session.viewport().span() == Approx(1.5 * 278750).epsilon(0.001));
  CHECK(w.pixel(w.pointOf(density, "Context 3 · foam") + QPoint(0, 3)) == w.session.colors().ofName(density));

  const TimeRange dragged{w.layout().timeAt(360), w.layout().timeAt(700)};
  w.drag({700, 62}, {360, 62});
  CHECK(w.session.timeSelection() == dragged);
  w.press("F");
  CHECK(w.session.viewport().span() == Approx(1.04 * dragged.length().real()));
  w.press("Alt+Left Alt+Left");
  CHECK(w.session.viewport().visible() == opening.visible());
  w.press("Alt+Right");
  CHECK(w.session.viewport().span() == Approx(1.5 * 278750).epsilon(0.001));
}

TEST_CASE("keys step along a row and through a kernel's launches, and lead to its call and ranges") {
  TestWindow w;
  const EventRef start = w.session.selection()->event;
  w.press("Space N");
  CHECK(w.selectedName() == kDensity);
  CHECK(w.session.selection()->span.start > w.session.traces().spanOf(start).start);
  w.press("[ .");
  CHECK(w.selectedName() == "sph::density<8, float>");
  w.press(",");
  CHECK(w.session.selection()->event == start);
  w.press("L");
  CHECK(w.selectedName() == "cudaLaunchKernel");
  w.press("L");
  CHECK(w.session.selection()->event == start);
  w.press("O");
  CHECK(w.selectedName() == "density");
  w.press("O");
  CHECK(w.selectedName() == "step");
}

TEST_CASE("going to a time centers it, and a bad time is explained") {
  TestWindow w;
  w.press("Ctrl+G");
  w.type("soon");
  w.press("Return");
  CHECK_THAT(w.label({}, &w.find<QDialog>("go-to-time")), mentions("ns, us, ms or s"));
  w.press("Ctrl+A");
  w.type("1.1 s");
  w.press("Return");
  CHECK(w.session.viewport().xOf({1'100'000'000}) == Approx(w.session.viewport().width / 2.0));
}

TEST_CASE("dragging the overview's window pans, and its edge zooms") {
  TestWindow w(dataFile("stalls.sqlite"));
  w.press("W W");
  auto& overview = w.find<OverviewStrip>();
  const QRect before = overview.windowBox().toRect();
  w.drag(before.center(), before.center() - QPoint(50, 0), Qt::LeftButton, &overview);
  CHECK(overview.windowBox().left() == Approx(before.left() - 50).margin(1.5));
  w.drag({before.right() - 50, 10}, {before.right() - 30, 10}, Qt::LeftButton, &overview);
  CHECK(overview.windowBox().width() == Approx(before.width() + 20).margin(2));
}

TEST_CASE("a column is as high as it is busy, its tooltip counts its events, and hovering draws no lane again") {
  TestWindow w(minute());
  w.press("Esc");
  w.session.camera().fit({w.session.traces().extent().start, w.session.traces().extent().start + kMillisecond * 80});
  const QRect lane = w.layout().laneBox(w.line("Context 1"), 0).toRect();
  const int x = qRound(w.layout().xOf(w.session.traces().extent().start + kMillisecond * 7));
  const QRgb color = w.session.colors().ofName(w.named("work"));
  CHECK(w.pixel({x, lane.top() + lane.height() * 65 / 100}) == color);
  CHECK(w.pixel({x, lane.top() + lane.height() * 35 / 100}) != color);
  NameTally tally(w.session.traces().nameCount());
  const std::vector<TipLine> tip =
      tipAt(w.session, w.layout(), QPointF(x, lane.center().y()), tally, IdlePictures(w.session));
  CHECK_THAT(tip.at(0).text.toStdString(), mentions("events in 131.1 µs"));
  CHECK((tip.at(1).text == "work"));
  w.settle();
  const int frames = w.window.timeline().effort().frames;
  QTest::mouseMove(w.window.windowHandle(),
                   w.window.timeline().viewport()->mapTo(&w.window, QPoint(x, lane.center().y())));
  CHECK(w.pixel({x, lane.top() - 20}) != currentTheme().panel);
  CHECK(w.window.timeline().effort().frames == frames);
}

TEST_CASE("a pan reads less than a first frame, and draws the same pixels") {
  TestWindow w(dataFile("train_b16.sqlite"));
  w.press("Esc");
  Camera& camera = w.session.camera();
  const auto frame = [&w](std::size_t& work) {
    const std::size_t earlier = w.window.timeline().effort().work;
    w.settle();
    QImage image = w.window.timeline().viewport()->grab().toImage();
    work += w.window.timeline().effort().work - earlier;
    return image;
  };
  std::size_t workOfPans = 0;
  std::size_t workAnew = 0;
  std::size_t otherWork = 0;
  camera.zoomAt(500, GENERATE(0, 3, 9));
  frame(otherWork);
  for (const int pixels : {170, 45, -200, -3}) {
    camera.panBy(pixels);
    const QImage panned = frame(workOfPans);
    // At another zoom nothing of the last frame is of use, so it is dropped.
    camera.fit({camera.extent().start, camera.extent().start + kMicrosecond});
    frame(otherWork);
    camera.goBack();
    CHECK((frame(workAnew) == panned));
  }
  CHECK(workOfPans * 2 < workAnew);
}

TEST_CASE("search keeps a lone match visible while the rest dims, and Enter goes to it") {
  TestWindow w(minute());
  w.press("Esc Ctrl+F");
  w.type("work dur<20");
  CHECK(w.label("match-count") == "1 match");
  CHECK(w.session.highlight()->overview.size() == 1);
  const QRect lane = w.layout().laneBox(w.line("Context 1"), 0).toRect();
  const QImage image = w.window.timeline().viewport()->grab().toImage();
  int bright = 0;
  for (int x = lane.left(); x < lane.right(); ++x)
    bright += image.pixel(x, lane.bottom()) == w.session.colors().ofName(w.named("work")) ? 1 : 0;
  CHECK((bright == 1 || bright == 2));
  w.press("Return");
  CHECK(w.session.selection().value().span.length().ns == 11);
  CHECK(w.label("match-count") == "1 of 1 match");
  w.type(" /(/");
  CHECK_THAT(w.label("search-error"), mentions("missing )"));
}

TEST_CASE("the heaviest kernels have colors apart, keep them in another run, and can be colored otherwise") {
  TestWindow w;
  const std::vector<LegendEntry> legend = w.session.colors().legend();
  for (const auto& a : legend) {
    for (const auto& b : legend) CHECK((&a == &b || colorDistance(a.color, b.color) > 0.08));
  }
  CHECK(EventColors({open(dataFile("two_processes.sqlite"))}, {}).legend()[0].color == legend[0].color);
  w.press("F");
  const QPoint point = w.pointOf(w.session.selection()->event, "Context 3 · foam") + QPoint(0, 3);
  w.command("color occupancy");
  CHECK(w.pixel(point) == colorOfPercent(25));
  w.command("color stream");
  CHECK(w.session.colors().legend()[0].label.starts_with("Stream 2"));
  w.command("color name");
  w.command("blindness");
  CHECK(w.pixel(point) != legend[0].color);
}
