#include <QSlider>
#include <QToolButton>

#include "tests/support/scene.h"
#include "tests/views/test_window.h"
#include "views/charts/chart.h"
#include "views/what_if/what_if_menu.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// Steps in which "halo" runs beside "stencil", and ends 500 µs sooner.
Traces twoStreams() {
  return stage([](Scene& scene) {
    for (std::int64_t at = 0; at < 10'000; at += 1000) {
      scene.range({at, at + 1000}, "step");
      scene.kernel({at + 100, at + 900}, {.name = "stencil", .shape = shapeOf(66)});
      scene.kernel({at + 105, at + 400}, {.name = "halo", .stream = 8});
      scene.call({at + 110, at + 903}, "cudaDeviceSynchronize");
    }
  });
}

void chooseChange(TestWindow& w, std::string_view name) {
  QMenu menu;
  addWhatIfMenu(menu, w.session, w.named(name));
  menu.actions().at(0)->menu()->actions().at(0)->trigger();
  w.settle();
}

}  // namespace

TEST_CASE("The table, the panel and one key show the critical path") {
  TestWindow w(twoStreams());
  CHECK(w.cell(0, "path_ns") == w.cell(0, "total_ns"));
  CHECK_THAT(w.cell(1, "path_ns"), Catch::StartsWith("0"));
  CHECK(w.label("path-position") == "On the critical path.");
  w.session.select(Selection{w.named("halo"), w.session.traces().spanOf(w.named("halo"))});
  w.settle();
  CHECK(w.label("path-position") == "Not on the critical path: it has 500.0 µs of slack.");

  w.press("X");
  REQUIRE(w.session.highlight() != nullptr);
  const EventBits& bright = w.session.highlight()->matches->stored(TraceId{});
  CHECK(bright.contains(indexOf(w.named("stencil").event)));
  CHECK_FALSE(bright.contains(indexOf(w.named("halo").event)));
  w.press("X");
  CHECK(w.session.highlight() == nullptr);
}

TEST_CASE("What if follows its slider, and shows where the gain ends") {
  TestWindow w(twoStreams());
  chooseChange(w, "stencil");
  CHECK(w.window.tables().currentTab().id == kWhatIfTab);
  CHECK(w.label("prediction") == "A step would take about 600.0 µs instead of 1.00 ms, which is 40% less.");
  auto& slider = w.find<QSlider>({}, &w.window.tables());
  slider.setValue(10);
  w.settle();
  CHECK_THAT(w.label("prediction"), Catch::Contains("500.0 µs"));
  CHECK_THAT(w.label("next-bottleneck"), Catch::Contains("“halo”"));
  const std::vector<QPointF>& curve = w.find<Chart>("Gain against factor").data().line;
  REQUIRE(curve.size() == 21);
  CHECK(curve[0].y() == curve[3].y());
  CHECK(curve[10] == QPointF(1, 0));

  w.find<QToolButton>("remove-change").click();
  w.settle();
  CHECK(w.session.changes().empty());
  chooseChange(w, "halo");
  CHECK(w.label("prediction") == "A step would still take about 1.00 ms.");
}

TEST_CASE("A finding's fix is tried from the list, and adds to the changes that are there") {
  TestWindow w(twoStreams());
  CHECK_THAT(w.verdict(), mentions("Fill more SMs with “stencil”"));
  w.press("Ctrl+0");
  w.followLink("findings", 1);
  CHECK(w.window.tables().currentTab().id == kWhatIfTab);
  CHECK_THAT(w.label("prediction"), mentions("749.0 µs"));
  const Changes fix = w.session.changes();
  REQUIRE(fix.size() == 1);

  const Change other = changesFor(w.session.traces(), w.named("halo")).at(0);
  w.session.setChanges({other});
  for (int i = 0; i < 2; ++i) {
    w.press("Ctrl+0");
    w.followLink("findings", 1);
    CHECK(w.session.changes() == Changes{other, fix[0]});
  }
}

TEST_CASE("A slider that is still being dragged after a reload changes nothing") {
  TestWindow w(twoStreams());
  chooseChange(w, "stencil");
  auto& slider = w.find<QSlider>();
  w.window.showTraces(twoStreams());
  slider.setValue(10);
  w.settle();
  CHECK(w.session.changes().empty());
}
