#include <QMenu>
#include <QTest>
#include <QToolButton>

#include "tests/support/catch.h"
#include "tests/support/ranks.h"
#include "tests/views/test_window.h"
#include "timeline/platform/folders.h"
#include "views/tables/tabs.h"

using namespace warpline;
using namespace warpline::test;

namespace {

void choose(TestWindow& w, QMenu& menu, const QString& title) {
  menu.popup({});
  const QList<QAction*> actions = menu.actions();
  const auto entry = std::ranges::find(actions, title, &QAction::text);
  REQUIRE(entry != actions.end());
  menu.setActiveAction(*entry);
  QTest::keyClick(&menu, Qt::Key_Return);
  w.settle();
}

}  // namespace

TEST_CASE("launches are grouped by an argument from the menu, and a click highlights a group") {
  TestWindow w(realRanks());
  w.press("Ctrl+2");
  auto& button = w.find<QToolButton>("group-by");
  choose(w, *button.menu(), "In msg nelems");
  CHECK(button.text() == "Group by: In msg nelems ▾");
  int row = 0;
  while (w.cell(row, "args.In msg nelems") != "787,968") REQUIRE(++row < w.table().model()->rowCount());
  CHECK(w.cell(row, "count") == "40");
  w.click(w.rowPoint(row, 60), Qt::LeftButton, w.table().viewport());
  CHECK(w.session.highlight()->matches->count() == 40);

  // A trace without that argument lists its launches again.
  w.window.showTraces(open(dataFile("contexts.sqlite")));
  w.settle();
  w.press("Ctrl+2");
  CHECK(button.text() == "Group by ▾");
  CHECK_FALSE(w.cell(0, "start_ns").empty());
}

TEST_CASE("kernels are colored by an argument, and found by it") {
  TestWindow w(realRanks());
  choose(w, w.find<QMenu>("color-fields"), "In msg nelems");
  std::map<std::string, QRgb> legend;
  for (const LegendEntry& entry : w.session.colors().legend()) legend[entry.label] = entry.color;
  REQUIRE(legend.contains("262,656"));
  CHECK(qGray(legend.at("262,656")) < qGray(legend.at("787,968")));

  w.press("Ctrl+F");
  w.type("\"In msg nelems\"=787968 kind=kernel");
  CHECK(w.label("match-count").ends_with("40 matches"));
  w.press("Return");
  CHECK(w.session.colors().ofEvent(w.session.selection()->event) == legend.at("787,968"));
}

TEST_CASE("every tab that a trace has is reached by its command") {
  TestWindow w(realRanks());
  for (const TabInfo& tab : allTabs()) {
    QAction* action = w.window.actions()["tab-" + std::string(tab.id)];
    CHECK(action->isEnabled() ==
          (tab.id != kCompareTab && tab.id != "lines" && tab.id != "host" && tab.id != "snapshot"));
    if (!action->isEnabled()) continue;
    w.command(action->text());
    CHECK(w.window.tables().currentTab().id == tab.id);
  }
}

TEST_CASE("the settings of the first release hold, also after they are saved again") {
  std::filesystem::create_directories(configFolder());
  writeFile(readFile(dataFile("settings_1.ini")), configFolder() / "settings.ini");
  for (int start = 0; start < 2; ++start) {
    TestWindow w(dataFile("contexts.sqlite"), Persistence::On);
    CHECK(w.window.preferences().colorScheme().theme == ThemeId::Light);
    CHECK(w.session.colors().field()->info.key == "occupancy_percent");
    CHECK(w.window.preferences().recentFiles().contains("/tmp/contexts.sqlite"));
    w.press("Ctrl+1");
    CHECK_FALSE(w.table().isColumnHidden(1));
    w.window.close();
  }
  std::filesystem::remove(configFolder() / "settings.ini");
}
