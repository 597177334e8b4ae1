#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QTextDocumentFragment>

#include "tests/support/scene.h"
#include "tests/views/test_window.h"
#include "timeline/platform/folders.h"
#include "views/occupancy/occupancy_calculator.h"

using namespace warpline;
using namespace warpline::test;

namespace {

void enter(TestWindow& w, const QString& box, const QString& value, const QObject* within = nullptr) {
  auto& input = w.find<QSpinBox>(box, within);
  QTest::keyClick(&input, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(&input, value);
  w.settle();
}

std::string plain(const std::string& markup) {
  return QTextDocumentFragment::fromHtml(QString::fromStdString(markup)).toPlainText().toStdString();
}

}  // namespace

TEST_CASE("the panel gives a kernel's resources and occupancy, whose inputs can be changed and reset") {
  TestWindow w;
  std::string facts;
  for (const Fact& fact : w.find<FactGrid>("key-facts").facts()) facts += fact.label + ": " + fact.value + "\n";
  CHECK(facts ==
        "Duration: 278.750 µs\nQueued for: 75.8 µs\nGrid: 4096\nBlock: 256\nRegisters per thread: 128\nShared "
        "memory: 0 B\nCarve-out: 32 KiB\n");
  CHECK(w.label("occupancy") == "25%");
  CHECK(w.label("waves") == "The GPU holds 264 blocks at once, so the grid takes 15.5 waves.");
  enter(w, "Registers per thread", "64");
  CHECK(w.label("occupancy") == "50%");
  auto& chart = w.find<Chart>("Occupancy against registers per thread");
  CHECK((chart.data().marker == QPointF(64, 50)));
  w.click(chart.toPixel({32, 50}).toPoint(), Qt::LeftButton, &chart);
  CHECK(w.label("occupancy") == "100%");
  w.followLink("reset", 0);
  CHECK(w.label("occupancy") == "25%");
}

TEST_CASE("the chain that led to a kernel crosses to the main thread, and its links can be followed") {
  TestWindow w(dataFile("torch_stacks.json.gz"));
  CHECK_THAT(plain(w.label("chain")), mentions("train_step › backward › autograd::") && mentions("aten::mm"));
  w.followLink("chain", 1);
  CHECK(w.selectedName() == "backward");
}

TEST_CASE("a name is never read as markup") {
  TestWindow w;
  w.press("Ctrl+F");
  w.type("<b>");
  w.press("Return");
  CHECK(w.find<QLabel>("title").textFormat() == Qt::PlainText);
  w.session.setScope(ScopeMode::WholeTrace);
  w.press("Ctrl+5 Ctrl+Shift+F");
  w.type("<b>");
  CHECK_THAT(plain(w.table().model()->index(1, 0).data(Qt::ToolTipRole).toString().toStdString()),
             mentions("<b>1</b>"));
}

TEST_CASE("for an unknown GPU the panel says so, and a chosen one gives the occupancy there and in the table") {
  TestWindow w(dataFile("jax.trace.json.gz"));
  CHECK_THAT(w.label("gpu-note"), mentions("does not say which GPU"));
  CHECK_FALSE(w.find<QLabel>("occupancy").isVisible());
  w.find<QComboBox>("gpu").setFocus();
  w.press("End");
  CHECK(w.find<QLabel>("occupancy").isVisible());
  CHECK(w.cell(0, "occupancy_percent") == w.label("occupancy"));
}

TEST_CASE("dragging over the histogram highlights those launches") {
  TestWindow w;
  auto& histogram = w.find<Chart>("Histogram of durations");
  w.drag(histogram.toPixel({31.5, 1}).toPoint(), histogram.toPixel({0.5, 1}).toPoint(), Qt::LeftButton, &histogram);
  CHECK(w.session.highlight()->matches->count() == 40);
  w.drag(histogram.toPixel({0.2, 1}).toPoint(), histogram.toPixel({0.8, 1}).toPoint(), Qt::LeftButton, &histogram);
  CHECK(static_cast<double>(w.session.highlight()->matches->count()) == histogram.data().boxes[0].y.highest);
  CHECK(w.session.highlight()->matches->count() < 40);
}

TEST_CASE("the commands for NVIDIA's tools count launches as each tool does, and are quoted") {
  TestWindow w;
  w.press("Shift+F Ctrl+F");
  w.type("reduce_energy");
  w.press("Return Return Return Esc");
  w.command("ncu");
  CHECK(QApplication::clipboard()->text().toStdString() ==
        "ncu --set full --kernel-name reduce_energy --launch-skip 2 --launch-count 1 ./contexts");
  w.command("sanitizer");
  CHECK(QApplication::clipboard()->text().toStdString() ==
        "compute-sanitizer --launch-skip 18 --launch-count 1 ./contexts");
  w.command("gdb");
  CHECK_THAT(QApplication::clipboard()->text().toStdString(),
             mentions("-ex 'break reduce_energy' -ex continue --args ./contexts"));
}

TEST_CASE("the calculator opens with no trace, and follows its GPU, carve-out, barriers, grid and map") {
  TestWindow w{Path()};
  w.press("Ctrl+Shift+O");
  const auto* calculator = &w.find<OccupancyCalculator>();
  const auto percent = [&] { return w.label("occupancy", calculator); };
  CHECK(percent() == "50%");
  enter(w, "Blocks in the grid", "600", calculator);
  CHECK_THAT(w.label("tail", calculator), mentions("72 of 528 blocks"));
  auto& map = w.find<Chart>("Occupancy over block size and registers");
  w.click(map.toPixel({48, 28}).toPoint(), Qt::LeftButton, &map);
  CHECK(percent() == "100%");
  enter(w, "Barriers per block", "4", calculator);
  CHECK(percent() == "50%");
  QTest::keyClick(&w.find<QComboBox>("carve-out"), Qt::Key_Down);
  CHECK(percent() == "25%");
  QTest::keyClicks(&w.find<QComboBox>("gpu", calculator), "7.5");
  CHECK(percent() == "100%");
  w.followLink("reset", 0, calculator);
  CHECK(percent() == "50%");
}

TEST_CASE("a section folds, and is still folded in the next window") {
  for (const bool isFirst : {true, false}) {
    TestWindow w(dataFile("contexts.sqlite"), Persistence::On);
    if (isFirst) w.click({30, 8}, Qt::LeftButton, &w.find<QAbstractButton>("fold-occupancy"));
    CHECK((w.find<QLabel>("occupancy").isVisible() && !w.find<QLabel>("waves").isVisible()));
  }
  std::filesystem::remove_all(configFolder());
}

TEST_CASE("every figure of the panel has a tooltip") {
  TestWindow w(dataFile(GENERATE("contexts.sqlite", "torch_stacks.json.gz", "ranks")));
  for (const FactGrid* grid : w.window.findChildren<FactGrid*>()) {
    for (const QLabel* label : grid->findChildren<QLabel*>()) {
      CAPTURE(label->text().toStdString());
      CHECK((!label->isVisible() || label->text().isEmpty() || !label->toolTip().isEmpty()));
    }
  }
}

TEST_CASE("nothing in the calculator moves while the user types") {
  TestWindow w;
  w.press("Ctrl+Shift+O");
  const auto* calculator = &w.find<OccupancyCalculator>();
  const auto places = [&] {
    std::vector<int> tops{calculator->height()};
    for (const QWidget* box : calculator->findChildren<QSpinBox*>())
      tops.push_back(box->mapTo(calculator, QPoint()).y());
    for (const QWidget* chart : calculator->findChildren<Chart*>())
      tops.push_back(chart->mapTo(calculator, QPoint()).y());
    return tops;
  };
  const std::vector<int> before = places();
  for (const char* box : {"Threads per block", "Registers per thread", "Blocks in the grid"}) {
    for (const char* value : {"1", "10", "1024", "200"}) {
      enter(w, box, value, calculator);
      CHECK(places() == before);
    }
  }
}

TEST_CASE("the two ends of an axis differ, however alike the launches are") {
  TestWindow w(stage([](Scene& scene) {
    for (std::int64_t i = 0; i < 3; ++i) scene.kernel({10 + 3000 * i, 2010 + 3001 * i});
  }));
  const std::vector<Axis::Tick>& ticks = w.find<Chart>("Histogram of durations").data().x.ticks;
  CHECK(ticks.front().label.toStdString() == "2.000 0 ms");
  CHECK(ticks.back().label.toStdString() == "2.002 0 ms");
}

TEST_CASE("only a kernel that costs time has the warning color") {
  const TestWindow w;
  const Table& table = *static_cast<const TableModel*>(w.table().model())->table();
  std::vector<std::string> warned;
  for (std::size_t row = 0; row < table.rowCount(); ++row) {
    if (!table.parent(row) && table.emphasis(row, table.findColumn("limited_by").value()) == Emphasis::Warning)
      warned.push_back(exactText(table.cell(row, 0)));
  }
  CHECK(warned == std::vector<std::string>{"sph::density<96, float>", "reduce_energy", "sph::forces"});
}
