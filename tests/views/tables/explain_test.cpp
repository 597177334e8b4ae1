#include <QLabel>
#include <QMenu>
#include <QToolButton>

#include "app/gui/timeline_menu.h"
#include "tests/support/scene.h"
#include "tests/views/test_window.h"
#include "views/theme/cause_colors.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("the idle row colors a gap by its cause, and a click explains it") {
  TestWindow w(stage([](Scene& scene) {
    scene.kernel({100, 200});
    scene.call({200, 500}, "cudaMalloc");
    scene.range({500, 890}, "load batch");
    scene.kernel({900, 1000}, {.name = "next"});
  }));
  w.press("Shift+F");
  const Line& idle = w.line("Idle, by cause");
  const int y = w.layout().topOf(idle) + idle.height - 3;
  const auto at = [&](std::int64_t micros) { return QPoint(qRound(w.layout().xOf(Time{micros * 1000})), y); };
  CHECK(w.pixel(at(350)) == colorOf(IdleCause::Allocation));
  CHECK(w.pixel(at(700)) == colorOf(IdleCause::Host));
  w.click(at(700));
  CHECK(w.session.gap().value().span == TimeRange{{200'000}, {900'000}});
  CHECK_THAT(w.label("gap-sentence"), mentions("load batch") && mentions("next"));
}

TEST_CASE("the Idle tab leads from a cause to its longest gap") {
  TestWindow w(dataFile("stalls.sqlite"));
  w.press("Ctrl+8");
  CHECK(w.cell(0, "name") == "Copy");
  w.doubleClick(w.rowPoint(0, 250), w.table().viewport());
  CHECK_THAT(w.label("gap-sentence"), mentions("idle"));
}

TEST_CASE("the summary's findings select their evidence") {
  TestWindow w(dataFile("stalls.sqlite"));
  w.press("Ctrl+0");
  CHECK_THAT(w.label("findings"), mentions("pageable memory"));
  CHECK_THAT(w.label("wall-split"), mentions("Compute&nbsp;18.5%"));
  w.followLink("findings", 0);
  CHECK(w.session.traces().kindOf(w.session.selection().value().event) == EventKind::Copy);
}

TEST_CASE("the Steps tab jumps to the typical step, and shows the warm-up that the other tabs leave out") {
  TestWindow w(dataFile("train_b16.sqlite"));
  w.press("Ctrl+9");
  CHECK(w.cell(0, "mark") == "warm-up");
  w.followLink("step-links", 0);
  CHECK(w.session.timeSelection().value().length().real() == Approx(40e6).epsilon(0.15));
  CHECK(w.session.scopeMode() == ScopeMode::SteadySteps);
}

TEST_CASE("the summary's legend keeps a share too small to print") {
  TestWindow w(dataFile("train_b16.sqlite"));
  w.press("Ctrl+0 Shift+R");
  CHECK_THAT(w.label("wall-split"), mentions("including&nbsp;copies&nbsp;&lt;0.1%"));
}

TEST_CASE("all tabs leave out the warm-up until asked, and say so") {
  TestWindow w(dataFile("train_b16.sqlite"));
  const std::string steadyCount = w.cell(0, "count");
  CHECK(w.find<QToolButton>("scope").text().contains("steady steps"));
  w.press("Shift+R");
  CHECK(w.cell(0, "count") != steadyCount);
  w.press("Shift+W Ctrl+0");
  CHECK_THAT(w.label("run-part"), mentions("7 steady steps") && mentions("start-up and warm-up (12.459 s)"));
  CHECK(w.find<QToolButton>("scope").text().contains("steady steps"));
  CHECK_THAT(w.label("findings"), !mentions("Loading code"));
  w.followLink("run-part", 0);
  CHECK(w.find<QToolButton>("scope").text().contains("whole trace"));
  CHECK_THAT(w.label("findings"), mentions("Loading code"));
}

TEST_CASE("the panel gives no advice on a library's kernel") {
  CHECK_THAT(TestWindow(dataFile("workloads/own_kernel_named_like_a_library.json")).label("occupancy-explanation"),
             mentions("spills"));
  CHECK_THAT(TestWindow(dataFile("workloads/guard_library_kernel_at_a_cliff.json")).label("occupancy-explanation"),
             mentions("A library") && !mentions("would allow"));
}

TEST_CASE("a right click says what a step is") {
  TestWindow w(dataFile("workloads/frames_of_parts.json.gz"));
  const std::size_t frames = w.session.steps()->all.size();
  w.session.select(Selection{w.named("tile"), w.session.traces().spanOf(w.named("tile"))});
  showTimelineMenu(w.window, {}, true);
  const QList<QAction*> actions = w.find<QMenu>("timeline-menu").actions();
  const auto choice = std::ranges::find(actions, QString("A step is each “tile”"), &QAction::text);
  REQUIRE(choice != actions.end());
  QTest::mouseClick(&w.find<QMenu>("timeline-menu"), Qt::LeftButton, {},
                    w.find<QMenu>("timeline-menu").actionGeometry(*choice).center());
  w.settle();
  CHECK(w.session.steps()->name == "tile");
  CHECK(w.session.request().scope.steps.name == "tile");
  w.command("find the steps automatically");
  CHECK(w.session.steps()->all.size() == frames);
}
