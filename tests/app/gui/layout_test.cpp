// What a new user has in sight on a small screen, and how few actions the usual tasks take.

#include <fmt/format.h>

#include <QAbstractButton>
#include <QDockWidget>
#include <QMenu>
#include <QScrollBar>
#include <QTabBar>
#include <QToolButton>

#include "tests/support/catch.h"
#include "tests/support/scene.h"
#include "tests/support/snapshots.h"
#include "tests/views/test_window.h"
#include "timeline/platform/folders.h"
#include "views/charts/chart.h"
#include "views/common/qt_text.h"
#include "views/rows/line_text.h"
#include "views/theme/cause_colors.h"
#include "views/theme/oklch.h"

using namespace warpline;
using namespace warpline::test;

namespace {

constexpr QSize kLaptop(1366, 768);

void resizeTo(TestWindow& w, QSize size) {
  w.window.resize(size);
  w.settle();
  w.window.resetDocks();
  w.settle();
}

/// The lines of a kind of row that are wholly in sight.
std::vector<const Line*> linesInSight(const TestWindow& w, RowKind kind) {
  std::vector<const Line*> lines = w.layout().visibleLines();
  std::erase_if(lines, [&](const Line* line) {
    return line->key.role != LineRole::Row || w.layout().clipOf(*line).height() < line->height ||
           w.session.traces()[line->key.row.trace].row(line->key.row.row).kind != kind;
  });
  return lines;
}

std::string tabsInRow(const TestWindow& w) {
  const auto& tabs = w.find<QTabBar>("tabs");
  QStringList shown;
  for (int i = 0; i < tabs.count(); ++i) {
    if (tabs.isTabVisible(i)) shown << tabs.tabText(i);
  }
  return shown.join(", ").toStdString();
}

/// Opens the menu of the button with this object name, and lists its entries.
std::string entriesOf(const TestWindow& w, const QString& button) {
  QMenu& menu = *w.find<QToolButton>(button).menu();
  menu.popup({});
  QStringList entries;
  for (const QAction* action : menu.actions()) {
    if (action->isVisible() && !action->isSeparator()) entries << action->text().section('\t', 0, 0);
  }
  menu.close();
  return entries.join(", ").toStdString();
}

/// Three numbered steps, each of which launches one kernel in “forward” and one of the same name in “backward”.
Traces forwardAndBackward() {
  return stage([](Scene& scene) {
    for (std::int64_t at = 0; at < 3000; at += 1000) {
      scene.range({at, at + 990}, fmt::format("step {}", at));
      scene.range({at + 1, at + 400}, "forward");
      scene.kernel({at + 100, at + 300});
      scene.range({at + 401, at + 980}, "backward");
      scene.kernel({at + 500, at + 900});
    }
  });
}

}  // namespace

TEST_CASE("the timeline has most of the window, with every context and a thread in sight") {
  const auto [size, leastShare] = GENERATE(table<QSize, double>({{kLaptop, 0.55}, {{1920, 1080}, 0.60}}));
  TestWindow w(dataFile(GENERATE("contexts.sqlite", "torch_stacks.json.gz")), Persistence::Off, Start::AsForUsers);
  resizeTo(w, size);
  REQUIRE(w.window.size() == size);
  CHECK(w.window.timeline().viewport()->height() >= leastShare * size.height());
  const std::vector<const Line*> contexts = linesInSight(w, RowKind::Context);
  CHECK(std::ssize(contexts) == std::ranges::count(w.session.traces()[TraceId{}].rows(), RowKind::Context, &Row::kind));
  CHECK_FALSE(linesInSight(w, RowKind::Thread).empty());
  const Line& tallest = *std::ranges::max_element(w.session.rows().lines(), {}, &Line::height);
  CHECK(std::ranges::count(contexts, &tallest) == 1);
  for (const char* key : {"registers", "shared_bytes", "occupancy_percent", "median_ns"}) {
    const auto column =
        static_cast<int>(static_cast<const TableModel*>(w.table().model())->table()->findColumn(key).value());
    CHECK(w.table().columnViewportPosition(column) + w.table().columnWidth(column) <= w.table().viewport()->width());
  }
}

TEST_CASE("F11 gives the timeline the whole window, and brings the panels back as they were") {
  TestWindow w;
  const QSize before = w.window.timeline().size();
  w.press("F11");
  CHECK((w.window.eventDock().isHidden() && w.window.tablesDock().isHidden()));
  CHECK(w.window.timeline().width() == w.window.width());
  w.press("F11");
  CHECK(w.window.timeline().size() == before);
  w.press("F11 Ctrl+2");
  CHECK((w.window.eventDock().isVisible() && w.window.tablesDock().isVisible()));
}

TEST_CASE("a click on the verdict selects its evidence, and opens the findings") {
  TestWindow w(dataFile("contexts.sqlite"), Persistence::Off, Start::AsForUsers);
  CHECK_THAT(w.verdict(), mentions("Pin the host memory"));
  w.press("* F W W W W W W W W");
  w.click({40, 10}, Qt::LeftButton, &w.find<QAbstractButton>("verdict"));
  CHECK(w.session.highlight() == nullptr);
  CHECK(w.window.tables().currentTab().id == kFindingsTab);
  CHECK(w.session.selection().value().event == w.session.diagnoser().overview()->diagnosis.headline()->target.event);
  const TimeRange evidence = w.session.selection().value().span;
  CHECK(evidence.clippedTo(w.session.viewport().visible()) == evidence);
}

TEST_CASE("the row has seven tabs at most, and what the trace cannot fill is nowhere") {
  TestWindow w(stage([](Scene& scene) { scene.kernel({100, 200}); }));
  CHECK(tabsInRow(w) == "Kernels, Findings, Calls, Launches, Idle, Critical path, What if");
  CHECK_THAT(entriesOf(w, "more-tabs"), mentions("Flame, SQL, Bookmarks, Diagnostics"));
  CHECK(entriesOf(w, "group-by") == "Kernel, Class, Function");
  CHECK_FALSE(w.window.actions()["tab-ranges"]->isVisible());
  CHECK_THAT(entriesOf(w, "color"), mentions("By name, By stream, By class, By duration, By occupancy, More"));
  w.press("Ctrl+Shift+S");
  CHECK(tabsInRow(w) == "Kernels, Findings, Calls, Launches, Idle, Critical path, SQL");

  w.window.showTraces(open(dataFile("torch_stacks.json.gz")));
  w.settle();
  CHECK(w.window.tables().currentTab().id == kKernelsTab);
  CHECK_THAT(entriesOf(w, "group-by"), mentions("Kernel, Range, Module, Operator, Shape, Class, Function"));
}

TEST_CASE("a memory snapshot opens on its lines, and its verdict leads back to them") {
  SnapshotWriter snapshot;
  snapshot.reserve(0, 100);
  snapshot.allocate(0, 90, 3);
  snapshot.runOut(50, 0, 9);
  TestWindow w(writeFile(snapshot.pickle()), Persistence::Off, Start::AsForUsers);
  CHECK_THAT(w.verdict(), mentions("Out of memory at train.py:9 because of size"));
  CHECK(w.cell(0, "name") == "train.py:3");
  w.window.showTable(kKernelsTab);
  w.click({40, 10}, Qt::LeftButton, &w.find<QAbstractButton>("verdict"));
  CHECK(w.window.tables().currentTab().id == kSnapshotTab);
}

TEST_CASE("a memory snapshot opens on its loop, without the seconds of start-up") {
  TestWindow w(dataFile("leak_snapshot.pickle"), Persistence::Off, Start::AsForUsers);
  CHECK_THAT(w.verdict(), mentions("snapshots.py:35 grows"));
  const TimeRange whole = w.session.traces().extent();
  CHECK(w.session.viewport().visible().length() < whole.length() / 100);
  CHECK(w.session.viewport().visible().contains(whole.end - kMicrosecond));
}

TEST_CASE("the first columns of Kernels say in words why a kernel is slow") {
  TestWindow w(dataFile("bottlenecks_counters.sqlite"));
  resizeTo(w, kLaptop);
  REQUIRE(w.cell(1, "short_name") == "bank_conflicts");
  CHECK((w.cell(1, "bound") == "memory" && w.cell(1, "causes") == "bank conflicts"));
  CHECK(static_cast<const TableModel*>(w.table().model())->table()->findColumn("causes") < 5U);
  w.window.tables().setGroupBy("counters");
  w.settle();
  CHECK_THAT(w.cell(1, "verdict"), mentions("bank conflicts"));
}

TEST_CASE("kernels are colored and grouped by the innermost range that launched them") {
  TestWindow w(forwardAndBackward());
  w.command("By range");
  const Column<EventId>& kernels = w.session.traces()[TraceId{}].kernelsByStart();
  const auto color = [&](std::size_t i) { return w.session.colors().ofEvent({TraceId{}, kernels[i]}); };
  CHECK((color(0) == color(2) && color(1) == color(3) && color(0) != color(1)));
  CHECK(w.session.colors().legend().at(0).label == "backward");

  w.press("Shift+R");
  w.window.tables().setGroupBy("range");
  w.settle();
  CHECK(Texts{w.cell(0, "name"), w.cell(0, "kernel_time_ns"), w.cell(1, "name"), w.cell(1, "kernels")} ==
        Texts{"backward", "1.20 ms", "forward", "3"});

  // The choice holds for the next trace that has ranges, and one without any goes by name.
  w.window.showTraces(forwardAndBackward());
  w.settle();
  CHECK(w.session.colors().field() != nullptr);
  w.window.showTraces(stage([](Scene& scene) { scene.kernel({100, 200}); }));
  w.settle();
  CHECK(w.session.colors().field() == nullptr);
}

TEST_CASE("two actions hide all threads but one, and the GPUs stay") {
  TestWindow w;
  REQUIRE(linesInSight(w, RowKind::Thread).size() > 1);
  const std::size_t contexts = linesInSight(w, RowKind::Context).size();
  w.chooseFromMenu(w.header("fluid"), "Hide all others");
  CHECK(linesInSight(w, RowKind::Thread).size() == 1);
  CHECK(linesInSight(w, RowKind::Calls).size() == 1);
  CHECK(linesInSight(w, RowKind::Context).size() == contexts);
}

TEST_CASE("an open context leaves its kernels to its rows") {
  TestWindow w;
  const EventRef kernel = w.session.selection().value().event;
  for (const char* key : {"Space", "K"}) {
    w.press(key);
    const auto showsKernel = [&](const Line& line) {
      return line.key.role != LineRole::Projection && line.lanes.size() > 0 &&
             findInLanes(line.lanes, kernel.event, w.session.traces().event(kernel).start);
    };
    CHECK(std::ranges::count_if(w.session.rows().lines(), showsKernel) == 1);
    CHECK(showsKernel(*w.session.rows().nearestLine(kernel)));
    CHECK(w.session.rows().current()->lanes.size() == 0);
  }
}

TEST_CASE("sixteen ranks fit on a small screen, and one opens into its threads") {
  const Path folder = newPath("ranks");
  std::filesystem::create_directories(folder);
  for (int rank = 0; rank < 16; ++rank) {
    writeFile(fmt::format(R"({{"distributedInfo":{{"rank":{0},"world_size":16}},"traceEvents":[
      {{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":9,"ts":10,"dur":5,"args":{{"correlation":1}}}},
      {{"ph":"X","cat":"kernel","name":"work","pid":0,"tid":7,"ts":20,"dur":10{0},
        "args":{{"device":0,"context":1,"stream":7,"correlation":1}}}}]}})",
                          rank),
              folder / fmt::format("rank{}.json", rank));
  }
  TestWindow w(folder, Persistence::Off, Start::AsForUsers);
  resizeTo(w, kLaptop);
  const std::vector<const Line*> gpus = linesInSight(w, RowKind::Gpu);
  CHECK((gpus.size() == 16 && w.session.rows().lines().size() == 16));
  CHECK(std::ranges::all_of(gpus, [](const Line* line) { return line->lanes.size() == 1; }));
  w.press("Space");
  CHECK(linesInSight(w, RowKind::Context).size() == 1);
  CHECK(linesInSight(w, RowKind::Thread).size() == 1);
}

TEST_CASE("a comparison has both runs in sight, and the panel names the run of the selection") {
  TestWindow w{Path()};
  resizeTo(w, kLaptop);
  w.window.openPart({fromPath(dataFile("torch_stacks.json.gz"))}, {}, {fromPath(dataFile("train_b16.sqlite"))});
  w.settle();
  const std::vector<const Line*> contexts = linesInSight(w, RowKind::Context);
  REQUIRE(contexts.size() == 2);
  CHECK(contexts[0]->key.row.trace != contexts[1]->key.row.trace);
  CHECK_THAT(w.label("place"), Catch::StartsWith("After: train_b16.sqlite"));
}

TEST_CASE("Ctrl+Z undoes a zoom, and the selection comes back with the view") {
  std::filesystem::remove_all(dataFolder());
  EventRef picked;
  {
    TestWindow w(dataFile("contexts.sqlite"), Persistence::On, Start::AsForUsers);
    const TimeRange before = w.session.viewport().visible();
    w.press("F");
    CHECK(w.session.viewport().visible() != before);
    w.press("Ctrl+Z");
    CHECK(w.session.viewport().visible() == before);
    w.press(". . .");
    picked = w.session.selection().value().event;
  }
  {
    const TestWindow w(dataFile("contexts.sqlite"), Persistence::On, Start::AsForUsers);
    CHECK(w.session.selection().value().event == picked);
  }
  std::filesystem::remove_all(dataFolder());
  std::filesystem::remove_all(configFolder());
}

TEST_CASE("the pane that has the keyboard is outlined") {
  TestWindow w;
  const auto isOutlined = [&](QWidget& pane) {
    return w.window.grab().toImage().pixel(pane.mapTo(&w.window, QPoint(0, 40))) == currentTheme().accent;
  };
  CHECK((isOutlined(w.window.timeline()) && !isOutlined(w.table())));
  w.press("F6");
  CHECK((!isOutlined(w.window.timeline()) && isOutlined(w.table())));
  w.press("F6");
  CHECK(isOutlined(w.window.panel()));
}

TEST_CASE("no kernel has the color of an idle cause") {
  double nearest = 1;
  for (const IdleCauseInfo& info : kIdleCauses) {
    for (int i = 0; i <= 1000; ++i) {
      for (const QRgb kernel : {colorAmong({}, std::to_string(i), false), colorAmong({}, std::to_string(i), true),
                                colorOfPercent(i / 10.0)})
        nearest = std::min(nearest, colorDistance(kernel, colorOf(info.cause)));
    }
  }
  CHECK(nearest > 0.07);
}

TEST_CASE("ranges of one name that nest differ in both themes") {
  TestWindow w(stage([](Scene& scene) {
    scene.range({0, 1000}, "same");
    scene.range({1, 999}, "same");
    scene.kernel({100, 900});
  }));
  for (const char* theme : {"theme-light", "theme-dark"}) {
    w.window.actions()[theme]->trigger();
    w.settle();
    const Line& ranges = w.line("Ranges");
    const auto colorOfLane = [&](std::uint32_t lane) {
      return w.pixel(w.layout().laneBox(ranges, lane).center().toPoint());
    };
    CHECK(colorDistance(colorOfLane(0), colorOfLane(1)) > 0.05);
  }
}

TEST_CASE("the plot over time of many launches shows where most of them lie") {
  const TestWindow w(stage([](Scene& scene) {
    for (std::int64_t i = 0; i < 6000; ++i) scene.kernel({100 + i * 100, 100 + i * 100 + (i % 20 == 0 ? 60 : 20)});
  }));
  const ChartData& plot = w.find<Chart>("Duration over time").data();
  REQUIRE(plot.boxes.size() == 2 * static_cast<std::size_t>(plot.x.highest));
  CHECK(colorDistance(plot.boxes[0].color, plot.color) < colorDistance(plot.boxes[1].color, plot.color));
}

TEST_CASE("kernels that start early share one lane, and their waiting is hollow") {
  TestWindow w(stage([](Scene& scene) {
    scene.kernel({100, 800}, {.name = "first"});
    scene.kernel({200, 900}, {.name = "second"});
  }));
  w.press("Shift+F Esc");
  const Line& context = w.line("Context 1");
  REQUIRE(context.lanes.size() == 1);
  const QRectF lane = w.layout().laneBox(context, 0);
  const auto colorAt = [&](std::int64_t micros, double y) {
    return w.pixel(QPointF(w.layout().xOf(Time{micros * 1000}), y).toPoint());
  };
  CHECK(colorAt(500, lane.top() + 4) == w.session.colors().ofName(w.named("first")));
  CHECK(colorAt(500, lane.bottom() - 4) == currentTheme().canvas);
  w.click(QPointF(w.layout().xOf(Time{850'000}), lane.center().y()).toPoint());
  CHECK(w.selectedName() == "second");
  CHECK(w.cell(1, "own_ns") == "100.0 µs");
}

TEST_CASE("a sentence does not break between a figure and its unit") {
  CHECK(toProse("at 25 GB/s for 1.5 ms in 3 steps, 7 TFLOP/s") ==
        "at 25\u00A0GB/\u2060s for 1.5\u00A0ms in 3 steps, 7\u00A0TFLOP/\u2060s");
}
