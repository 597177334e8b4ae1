#include <QClipboard>
#include <QDockWidget>
#include <QPushButton>
#include <QTest>
#include <QToolBar>
#include <QToolButton>

#include "tests/support/catch.h"
#include "tests/support/scene.h"
#include "tests/views/test_window.h"
#include "timeline/analysis/summary/run_overview.h"
#include "timeline/platform/folders.h"
#include "views/charts/split_bar.h"
#include "views/common/qt_text.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("a trace opens on its kernels and on three typical steps, with their heaviest kernel selected") {
  TestWindow w(dataFile("train_b16.sqlite"), Persistence::Off, Start::AsForUsers);
  CHECK(w.window.tables().currentTab().id == kKernelsTab);
  CHECK_THAT(w.verdict(), mentions("A step would take"));
  const TimeRange visible = w.session.viewport().visible();
  const auto isInView = [&](const Step& step) { return step.span.clippedTo(visible) == step.span; };
  CHECK(std::ranges::count_if(w.session.steps()->afterWarmUp(), isInView) == 3);
  CHECK(isInView(w.session.steps()->typical()));
  CHECK((w.session.selectedKernel() && visible.contains(w.session.selection()->span.start)));
  CHECK_FALSE(w.session.camera().canGoBack());
  w.press("Ctrl+0");
  auto& bar = w.find<SplitBar>();
  double whole = 0;
  for (const SplitBar::Part& part : bar.parts()) whole += part.share;
  CHECK(whole == Approx(1).epsilon(1e-4));
  w.click({5, 5}, Qt::LeftButton, &bar);
  CHECK(w.window.tables().currentTab().id == kPathTab);
}

TEST_CASE("a comparison opens on whole steps of the slower run") {
  TestWindow w{Path()};
  w.window.openPart({fromPath(dataFile("torch_stacks.json.gz"))}, {}, {fromPath(dataFile("train_b16.sqlite"))});
  w.settle();
  const StepsPtr slower = findSteps(w.session.traces(), Scope{.side = Side::Before}, Job());
  const TimeRange step = w.session.traces().clock(slower->trace).toShared(slower->afterWarmUp().front().span);
  CHECK(step.clippedTo(w.session.viewport().visible()) == step);
}

TEST_CASE("the bar of a step has the time that each kind of work takes on the path") {
  const Traces traces = stage([](Scene& scene) {
    for (std::int64_t at = 0; at < 100'000; at += 10'000) {
      scene.range({at, at + 10'000}, "step");
      scene.range({at + 1, at + 4490}, "load");
      scene.kernel({at + 4500, at + 7490});
      scene.call({at + 4501, at + 7495}, "cudaDeviceSynchronize");
    }
  });
  const PathSplit split = overviewOf({traces, {.part = RunPart::SteadySteps}}, Job()).diagnosis.path;
  REQUIRE((split.isPerStep && split.parts.size() >= 2));
  CHECK((split.parts[0].kind == PathKind::Host && split.parts[0].leader == "load"));
  CHECK(split.parts[1].kind == PathKind::Kernel);
  CHECK(split.parts[1].time.real() == Approx(2'990'000));
}

TEST_CASE("the start page has recent traces with their figures, samples and recipes, and lets the window be low") {
  std::filesystem::remove_all(configFolder());
  TestWindow w(Path(), Persistence::On);
  for (int i = 0; i < 10; ++i) w.window.preferences().addRecentFile(QString("/gone/%1.json").arg(i));
  w.window.openFiles({fromPath(writeFile(readFile(dataFile("train_b16.sqlite"))))});
  w.settle();
  w.press("Ctrl+W");
  CHECK_THAT(w.label("recent"),
             mentions("40.06 ms a step · 4,070 kernels · limited by launches") && mentions("no longer there"));
  CHECK(w.window.minimumSizeHint().height() < 400);
  w.click({5, 5}, Qt::LeftButton, &w.find<QToolButton>("copy JAX"));
  CHECK(QApplication::clipboard()->text().startsWith("with jax.profiler.trace"));
  w.followLink("samples", 0);
  CHECK(Path(w.session.traces().path(TraceId{})).parent_path() == samplesFolder());
  CHECK(w.window.minimumSizeHint().height() < 560);
  w.window.close();
  std::filesystem::remove_all(configFolder());
}

TEST_CASE("the toolbar's icons run their commands, and a panel's title bar closes it") {
  TestWindow w;
  QWidget* button = w.find<QToolBar>("tools").widgetForAction(w.window.actions()["fit-all"]);
  CHECK_FALSE(w.window.actions()["fit-all"]->icon().isNull());
  w.click({8, 8}, Qt::LeftButton, button);
  CHECK(w.session.viewport().span() > w.session.traces().extent().length().real());
  CHECK(w.label("panel-title", &w.window.eventDock()) == "Selection");
  w.click({5, 5}, Qt::LeftButton, &w.find<QToolButton>("close-panel", &w.window.eventDock()));
  CHECK(w.window.eventDock().isHidden());
}
