#include <QFileDialog>
#include <QPlainTextEdit>
#include <QPushButton>

#include "tests/support/ranks.h"
#include "tests/views/test_window.h"
#include "timeline/analysis/comparison/run_alignment.h"
#include "timeline/analysis/steps/run_part.h"
#include "views/rows/line_text.h"
#include "views/session/navigation.h"

using namespace warpline;
using namespace warpline::test;

namespace {

void answerFileDialog(TestWindow& w, const Path& path) {
  auto& name = w.find<QLineEdit>("fileNameEdit", &w.find<QFileDialog>());
  name.selectAll();
  QTest::keyClicks(&name, QString::fromStdString(path.string()));
  QTest::keyClick(&name, Qt::Key_Return);
  w.settle();
}

}  // namespace

TEST_CASE("Compare with stacks two runs and says what changed") {
  const Path after = database(
      "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET registersPerThread = 64, end = end + (end - start) / 10 "
      "WHERE registersPerThread = 128",
      dataFile("contexts.sqlite"));
  TestWindow w;
  w.press("Ctrl+D");
  answerFileDialog(w, after);
  CHECK(Texts{w.cell(0, "registers"), w.cell(0, "occupancy"), w.cell(0, "verdict")} ==
        Texts{"128 → 64", "25% → 50%", "slower"});
  CHECK_THAT(w.verdict(), mentions("Kernel time"));
  CHECK(std::ranges::count(w.titles(), "Context 1") == 2);
  CHECK(noteOf(w.session.traces(), w.session.extraLanes(), w.line("Context 2 · fluid")) == "50%");
  const Traces unaligned = w.session.request().traces;
  w.followLink("align", 1);
  CHECK((w.session.request().traces != unaligned && w.session.traces().isComparison()));
  w.click(w.rowPoint(0, 150), Qt::LeftButton, w.table().viewport());
  CHECK(w.selectedName() == "sph::density<96, float>");
}

TEST_CASE("a folder opens as ranks, the later ones folded, and the straggler is named") {
  TestWindow w(generateRanks(20, 9));
  const auto ranks = [&] {
    return std::ranges::count_if(w.titles(), [](const std::string& title) { return title.starts_with("Rank"); });
  };
  CHECK(ranks() == 16);
  w.clickLink("4 more ranks", "Show all");
  CHECK(ranks() == 20);
  w.command("ranks");
  CHECK_THAT(w.label("table-note", w.window.tables().currentPage()), mentions("Rank 9 is the straggler"));
  w.doubleClick(w.rowPoint(1, 40), w.table().viewport());
  CHECK_THAT(w.selectedName(), mentions("nccl"));
}

TEST_CASE("the SQL tab runs a query, leads to its events, explains a mistake and can be stopped") {
  TestWindow w;
  const auto enter = [&](const char* query) {
    w.press("Ctrl+Shift+S Ctrl+A");
    w.type(query);
  };
  enter("SELECT short_name, id FROM kernels ORDER BY duration_ns");
  w.press("Ctrl+Return");
  w.doubleClick(w.rowPoint(0, 40), w.table().viewport());
  CHECK(w.selectedName() == w.cell(0, "short_name"));
  enter("SELECT nonsense");
  w.press("Ctrl+Return");
  CHECK_THAT(w.cell(0, "error"), mentions("no such column: nonsense"));
  enter("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n");
  auto& button = w.find<QPushButton>("run-query");
  QTest::mouseClick(&button, Qt::LeftButton);
  CHECK((button.text() == "Stop"));
  w.click(button.rect().center(), Qt::LeftButton, &button);
  CHECK((button.text() == "Run"));
}

TEST_CASE("the window exports its scope and its view") {
  TestWindow w;
  const Path json = newPath("all.json");
  w.press("Ctrl+E");
  answerFileDialog(w, json);
  CHECK(totals(open(json)).kernels == 272);
  const Path png = newPath("view.png");
  w.press("Ctrl+E");
  answerFileDialog(w, png);
  CHECK(QImage(QString::fromStdString(png.string())).size() == w.window.centralWidget()->size());
}

TEST_CASE("in a comparison, the scope and the panel follow the run that was picked") {
  const Traces before = open(dataFile("contexts.sqlite"));
  TestWindow w(sideBySide(*before, *open(dataFile("train_b16.sqlite"))));
  goToEvent(w.session, eventNamed(before, "sph::density<96, float>"), Zoom::Fit);
  w.settle();
  CHECK(w.find<QWidget>("durations").isVisible());
  w.window.timeline().setFocus();
  w.press("R");
  REQUIRE(w.session.scopeMode() == ScopeMode::Range);
  CHECK(w.session.request().scope.side == Side::Before);
  w.command("statistics of the run after");
  CHECK((w.session.scopeMode() == ScopeMode::SteadySteps && w.session.request().scope.side == Side::After));
  w.window.timeline().setFocus();
  w.press("Shift+W");
  w.command("statistics of the run before");
  CHECK(w.session.request().scope.time.start ==
        narrowed({before, {.part = RunPart::SteadySteps}}, Job()).scope.time.start);
}
