#include "views/timeline/measure.h"

#include <QColorDialog>

#include "tests/support/catch.h"
#include "tests/support/scene.h"
#include "tests/views/test_window.h"
#include "timeline/platform/folders.h"
#include "views/panel/fact_grid.h"
#include "views/theme/oklch.h"
#include "views/timeline/ruler.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// "late" is launched in a range of its own, and runs in a pause of the work of "outer".
Traces threeKernels() {
  return stage([](Scene& scene) {
    scene.range({10, 30}, "outer");
    scene.kernel({100, 200}, {.name = "first", .calledAt = 12});
    scene.kernel({800, 900}, {.name = "last", .calledAt = 20});
    scene.range({40, 50}, "inner");
    scene.kernel({337, 600}, {.name = "late", .calledAt = 42, .stream = 8});
  });
}

}  // namespace

TEST_CASE("a selection snaps to the edges of events") {
  TestWindow w(threeKernels());
  w.press("Shift+F");
  const int y = w.header("Context 1").y();
  const auto at = [&](std::int64_t micros, int off) {
    return QPoint(qRound(w.layout().xOf(Time{micros * 1000})) + off, y);
  };
  w.drag(at(200, 4), at(337, -3));
  CHECK(w.session.timeSelection() == TimeRange{{200'000}, {337'000}});
  w.drag(at(200, 20), at(337, -20));
  CHECK(w.session.timeSelection().value().start == w.layout().timeAt(at(200, 20).x()));
}

TEST_CASE("ctrl+click selects several events, gives the time between two, and makes them the scope") {
  TestWindow w(threeKernels());
  w.press("Shift+F Space");
  w.click(w.pointOf(w.named("last"), "Context 1"));
  w.clickWith(Qt::ControlModifier, w.pointOf(w.named("first"), "Context 1"));
  const Fact between = w.find<FactGrid>("several-facts").facts().at(0);
  CHECK(between.label + " " + between.value == "Time between 600.000 µs");
  w.chooseFromMenu(w.pointOf(w.named("last"), "Context 1"), "Statistics of the selected events");
  CHECK(w.table().model()->rowCount() == 2);
  w.clickWith(Qt::ControlModifier, w.pointOf(w.named("first"), "Context 1"));
  CHECK((w.selectedName() == "last" && !w.find<FactGrid>("several-facts").isVisible()));
}

TEST_CASE("the ruler counts from the selection or from the step") {
  TestWindow w(dataFile("train_b16.sqlite"), Persistence::Off, Start::AsForUsers);
  w.press("Z");
  const Time zero = rulerZeroOf(w.session).time;
  CHECK(zero == w.session.selection()->span.start);
  const Ruler ruler = rulerFor(w.session.viewport(), zero);
  const auto tick = std::ranges::find(ruler.ticks, zero, &Ruler::Tick::time);
  CHECK((tick != ruler.ticks.end() && tick->label == "0 ms"));
  w.press("Shift+Z");
  const auto holds = [&](const Step& step) { return step.span.contains(zero); };
  CHECK(rulerZeroOf(w.session).time == std::ranges::find_if(w.session.steps()->all, holds)->span.start);
  w.press("Shift+Z");
  CHECK(rulerZeroOf(w.session).time == Time{});
}

TEST_CASE("the range under a kernel is the one that launched it") {
  TestWindow w(threeKernels());
  const LaneList lanes = w.line("Ranges on the GPU").lanes;
  REQUIRE(lanes.size() == 1);
  std::vector<std::string_view> names;
  for (std::uint32_t i = 0; i < lanes[0].size(); ++i)
    names.push_back(w.session.traces()[TraceId{}].shortName(lanes[0].name(i)));
  CHECK(names == std::vector<std::string_view>{"outer", "inner", "outer"});
}

TEST_CASE("kernel rows grow into the free height, and shrink back") {
  TestWindow w(threeKernels());
  const int roomy = w.line("Stream 7").height;
  CHECK(roomy > 3 * w.line("CUDA calls").height);
  CHECK(w.layout().scrollRange() == 0);
  w.window.resize(1600, 620);
  w.settle();
  CHECK(w.line("Stream 7").height < roomy);
}

TEST_CASE("several rows are selected and hidden together, and a row can be excluded from every scope") {
  TestWindow w(threeKernels());
  w.chooseFromMenu(w.header("Stream 8"), "Exclude this row");
  CHECK(w.table().model()->rowCount() == 2);
  w.press("Shift+F V");
  CHECK(w.table().model()->rowCount() == 2);
  w.command("include all rows");
  CHECK(w.table().model()->rowCount() == 3);
  w.click(w.header("Stream 7"));
  w.clickWith(Qt::ControlModifier, w.header("CUDA calls"));
  w.press("H");
  CHECK(w.titles().back() == "2 hidden rows");
  w.press("U");
  w.click(w.header("Context 1"));
  w.clickWith(Qt::ShiftModifier, w.header("Stream 8"));
  CHECK(w.session.rows().selected().size() == 4);
}

TEST_CASE("a kernel keeps the color that the user chose, and copies differ by direction") {
  for (const bool isFirst : {true, false}) {
    TestWindow w(writeFile(readFile(dataFile("contexts.sqlite"))), Persistence::On);
    if (isFirst) {
      w.command("choose kernel color");
      w.find<QColorDialog>().setCurrentColor(QColor(1, 2, 3));
      w.find<QColorDialog>().accept();
    }
    CHECK(w.session.colors().ofEvent(w.session.selection()->event) == qRgb(1, 2, 3));
    CHECK(colorDistance(w.session.colors().ofName(w.named("HtoD")), w.session.colors().ofName(w.named("DtoH"))) > 0.1);
  }
  std::filesystem::remove_all(configFolder());
}

TEST_CASE("the kernels of the steps lead the legend, before a heavier one of the warm-up") {
  const TestWindow w(stage([](Scene& scene) {
    scene.kernel({10, 900}, {.name = "tune"});
    for (std::int64_t at = 1000; at < 1500; at += 100) {
      scene.range({at, at + 100}, "step");
      scene.kernel({at + 20, at + 50}, {.name = "work"});
    }
  }));
  CHECK(w.session.colors().legend().at(0).label == "work");
}

TEST_CASE("typing a search brings a match into view") {
  TestWindow w(threeKernels());
  w.session.camera().fit(w.session.traces().spanOf(w.named("first")));
  w.press("Ctrl+F");
  w.type("last");
  CHECK(w.session.viewport().visible().contains(w.session.traces().spanOf(w.named("last")).start));
}

TEST_CASE("a match deep in a tall row is scrolled to") {
  TestWindow w(stage([](Scene& scene) {
    for (std::int64_t depth = 0; depth < 90; ++depth)
      scene.range({depth, 500 - depth}, "level" + std::to_string(depth));
    scene.kernel({200, 300});
  }));
  w.press("Ctrl+F");
  w.type("level89");
  w.press("Return");
  CHECK(w.layout().visibleLanes(*w.session.rows().current()).last == 90);
}
