#include "app/gui/manual.h"

#include <QListWidget>
#include <QScrollBar>
#include <QTest>
#include <QTextBlock>

#include <set>

#include "app/gui/manual_view.h"
#include "app/gui/shortcut_sheet.h"
#include "tests/support/catch.h"
#include "tests/support/manual.h"
#include "tests/views/test_window.h"
#include "views/common/qt_text.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// The heading that the manual has gone to. The manual is closed again.
std::string headingAfterF1(TestWindow& w) {
  w.press("F1");
  const QTextBlock block = w.find<ManualView>().textCursor().block();
  std::string heading = block.blockFormat().headingLevel() > 0 ? block.text().toStdString() : "";
  w.find<QDialog>("manual").close();
  w.settle();
  return heading;
}

}  // namespace

TEST_CASE("F1 opens the manual at the page for the view that has the keyboard") {
  TestWindow w(dataFile("ranks"));
  CHECK(headingAfterF1(w) == "The timeline");
  w.press("Ctrl+9");
  CHECK(headingAfterF1(w) == "Steps");
  w.press("F6");
  CHECK(headingAfterF1(w) == "The Selection panel");
  for (const TabInfo& tab : allTabs()) {
    w.window.showTable(tab.id);
    CAPTURE(tab.id);
    CHECK_FALSE(headingAfterF1(w).empty());
  }
  w.window.closeTraces();
  CHECK(headingAfterF1(w) == "Tutorial");
}

TEST_CASE("the manual lists every page, finds text, and goes back") {
  TestWindow w{Path()};
  w.press("F1");
  auto& pages = w.find<QListWidget>("manual-pages");
  auto& view = w.find<ManualView>();
  const auto isPage = [](const auto& entry) { return entry.path().extension() == ".md"; };
  const std::filesystem::directory_iterator files(manualFolder() / "docs");
  CHECK(pages.count() == 1 + std::count_if(begin(files), end(files), isPage));
  w.click(pages.visualItemRect(pages.findItems("Glossary", Qt::MatchExactly).at(0)).center(), Qt::LeftButton,
          pages.viewport());
  auto& find = w.find<QLineEdit>("manual-find");
  QTest::keyClicks(&find, "straggler\r");
  CHECK(view.textCursor().selectedText().toLower() == "straggler");
  w.click({5, 5}, Qt::LeftButton, &w.find<QWidget>("manual-back"));
  CHECK(view.toPlainText().startsWith("Tutorial"));
  view.openPage(QUrl::fromLocalFile(QString::fromStdString(writeFile("# Short", newPath("short.md")).string())));
  CHECK(view.verticalScrollBar()->value() == 0);
}

TEST_CASE("the manual lists what the mouse does, and every key") {
  std::vector<ManualRow> mouse{{"To", "Use"}};
  for (const auto& [what, how] : kMouseHelp) mouse.push_back({what, how});
  checkManualTable("window.md", mouse);

  std::vector<ManualRow> keys{{"Command", "Keys"}};
  std::set<QKeySequence> taken;
  for (const ActionInfo& action : actionTable()) {
    if (action.keys.empty()) continue;
    for (const QKeySequence& key : QKeySequence::listFromString(toQt(action.keys))) CHECK(taken.insert(key).second);
    const QString title = toQt(action.title).remove("…") + (action.id.starts_with("tab-") ? " tab" : "");
    keys.push_back({title.toStdString(), ("`" + toQt(action.keys).replace("; ", "`, `") + "`").toStdString()});
  }
  checkManualTable("window.md", keys);
}
