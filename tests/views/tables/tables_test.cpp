#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QHeaderView>

#include "tests/views/test_window.h"

using namespace warpline;
using namespace warpline::test;

namespace {

void clickHeader(TestWindow& w, std::string_view key) {
  const auto column =
      static_cast<int>(static_cast<const TableModel*>(w.table().model())->table()->findColumn(key).value());
  w.click({w.table().columnViewportPosition(column) + 20, 8}, Qt::LeftButton, w.table().horizontalHeader()->viewport());
}

}  // namespace

TEST_CASE("the kernels table sorts, filters and opens into configurations") {
  TestWindow w;
  const QAbstractItemModelTester tester(w.table().model(), QAbstractItemModelTester::FailureReportingMode::Warning);
  CHECK(std::vector{w.cell(0, "short_name"), w.cell(0, "registers"), w.cell(0, "occupancy_percent"),
                    w.cell(0, "limited_by"), w.cell(1, "grid_occupancy_percent")} ==
        std::vector<std::string>{"sph::density<96, float>", "128", "25%", "registers", "0.4%"});
  w.press("Shift+R");
  clickHeader(w, "count");
  CHECK(w.cell(0, "short_name") == "integrate");
  w.press("Ctrl+Shift+F");
  w.type("FORCE");
  REQUIRE(w.table().model()->rowCount() == 1);
  w.click(w.rowPoint(0, 12), Qt::LeftButton, w.table().viewport());
  CHECK(w.cell(1, "short_name").starts_with("grid "));
}

TEST_CASE("a click highlights a kernel's launches, and a double click zooms to the longest") {
  TestWindow w;
  w.click(w.rowPoint(2), Qt::LeftButton, w.table().viewport());
  CHECK(w.session.highlight()->matches->count() == 40);
  CHECK(w.selectedName() == "sph::forces");
  w.doubleClick(w.rowPoint(2), w.table().viewport());
  CHECK(w.session.selection()->span.length().ns == 30528);
  CHECK(w.session.viewport().span() == Approx(1.5 * 30528));
}

TEST_CASE("the launches table holds a window of its rows, yet sorts and reaches them all") {
  TestWindow w(dataFile("train_b16.sqlite"));
  w.press("Ctrl+2");
  const QAbstractItemModelTester tester(w.table().model(), QAbstractItemModelTester::FailureReportingMode::Warning);
  CHECK(w.table().model()->rowCount() == TableModel::kWindowRows);
  w.press("End");
  const Trace& trace = w.session.traces()[TraceId{}];
  CHECK(w.session.selection()->event.event == trace.kernelsByStart()[4069]);
  CHECK(w.table().viewport()->rect().contains(w.table().visualRect(w.table().currentIndex()).center()));
  clickHeader(w, "duration_ns");
  w.press("Home");
  for (const KernelRecord& kernel : trace.kernels())
    CHECK(kernel.durations.longest <= w.session.selection()->span.length());
}

TEST_CASE("one scope applies to all tables: a range by right click, the view, selected time, or rows") {
  TestWindow w(dataFile("train_b16.sqlite"));
  const auto launches = [&] { return static_cast<const TableModel*>(w.table().model())->table()->rowCount(); };
  w.press("Ctrl+2");
  const QRect ranges = w.layout().laneBox(w.line("Ranges"), 0).toRect();
  w.chooseFromMenu(ranges.center(), "Statistics of this “train_step”");
  CHECK(launches() == 490);
  w.press("Ctrl+5");
  CHECK(w.cell(0, "kernels") == "490");
  w.press("Ctrl+2 V");
  const std::size_t visible = launches();
  w.press("W");
  CHECK((launches() > 0 && launches() < visible && visible < 4070));
  w.press("T");
  w.drag({400, 100}, {450, 100});
  CHECK(w.session.request().scope.time == w.session.timeSelection());
  w.chooseFromMenu(w.header("Context 1"), "Statistics of this row");
  CHECK(launches() == 4070);
  CHECK(w.find<QToolButton>("scope").text().toStdString() == "Scope: Context 1 ▾");
}

TEST_CASE("rows copy as tab-separated text and save as CSV, with the chosen columns") {
  TestWindow w;
  w.press("Shift+R");
  w.press("Ctrl+3 Down Shift+Down Ctrl+C");
  const QStringList lines = QApplication::clipboard()->text().split('\n', Qt::SkipEmptyParts);
  REQUIRE(lines.size() == 3);
  CHECK(lines[0].startsWith("short_name\tshare_percent\ttotal_ns\tcount"));

  QMenu menu;
  w.window.tables().currentPage()->fillColumnMenu(menu);
  QMenu* columns = menu.actions().at(1)->menu();
  columns->popup({});
  w.click(columns->actionGeometry(columns->actions().at(1)).center(), Qt::LeftButton, columns);
  const Path file = newPath("api.csv");
  w.press("Ctrl+S");
  w.type(QString::fromStdString(file.string()));
  QTest::keyClick(&w.find<QLineEdit>("fileNameEdit"), Qt::Key_Return);
  w.settle();
  CHECK_THAT(readFile(file), mentions("short_name,total_ns,count") && mentions("\ncudaLaunchKernel,3300943,245,"));
}

TEST_CASE("another trace opens while a table is filtered") {
  TestWindow w;
  w.press("Ctrl+Shift+F");
  w.type("force");
  w.window.openFiles({QString::fromStdString(dataFile("stalls.sqlite").string())});
  w.settle();
  w.window.showTable(kKernelsTab);
  w.settle();
  CHECK(w.cell(0, "short_name") == "spin");
}

TEST_CASE("a fault in an analysis fails its own view, and the others go on") {
  TestWindow w;
  TablePage& page = *w.window.tables().currentPage();
  page.setSource(
      [](const ReportRequest& /*request*/, const Job& /*job*/) -> TablePtr { throw std::logic_error("a cycle"); });
  w.settle();
  CHECK(std::ranges::any_of(page.findChildren<QLabel*>(), [](const QLabel* label) {
    return label->isVisible() && label->text().contains("a cycle");
  }));
  CHECK(w.window.findChild<QDialog*>("message") == nullptr);
  w.window.showTable("api");
  w.settle();
  CHECK_FALSE(w.cell(0, "count").empty());
}
