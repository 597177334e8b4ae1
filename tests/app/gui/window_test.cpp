#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QMimeData>
#include <QTextBrowser>

#include "app/gui/screenshot.h"
#include "tests/views/test_window.h"
#include "timeline/platform/folders.h"
#include "timeline/store/saved_view.h"
#include "views/common/qt_text.h"
#include "views/session/scoping.h"

using namespace warpline;
using namespace warpline::test;

namespace {

Path sampleCopy() { return writeFile(readFile(dataFile("contexts.sqlite"))); }

void drop(TestWindow& w, const Path& file) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(QString::fromStdString(file.string()))});
  QDragEnterEvent enter(QPoint(50, 50), Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent release({50, 50}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(&w.window, &enter);
  QApplication::sendEvent(&w.window, &release);
}

std::int64_t kernels(const TestWindow& w) { return totals(w.session.request().traces).kernels; }

}  // namespace

TEST_CASE(
    "a dropped file opens; one that is canceled or unreadable leaves the open trace, and the message can be copied") {
  TestWindow w{Path()};
  drop(w, dataFile("stalls.sqlite"));
  w.settle();
  CHECK(kernels(w) == 2576);
  drop(w, sampleCopy());
  w.click({5, 5}, Qt::LeftButton, &w.find<QPushButton>("Cancel"));
  CHECK((kernels(w) == 2576 && w.window.isShowingTraces()));
  drop(w, writeFile(readFile(dataFile("stalls.sqlite")).substr(0, 5000)));
  w.settle();
  w.click({5, 5}, Qt::LeftButton, &w.find<QPushButton>("copy"));
  CHECK_THAT(QApplication::clipboard()->text().toStdString(),
             mentions("truncated") && mentions("Copy or export it again"));
  CHECK((kernels(w) == 2576 && w.window.isShowingTraces()));
}

TEST_CASE("bookmarks, the view, rows, docks, the theme and recent files come back, even without the cache") {
  const Path file = sampleCopy();
  std::vector<std::string> titles;
  TimeRange view;
  {
    TestWindow w(file, Persistence::On);
    w.press("F B");
    w.type("slow here");
    w.press("Return P");
    w.chooseFromMenu(w.header("fluid"), "Hide the row");
    w.command("view selection panel");
    w.command("theme light");
    CHECK(w.pixel({5, 5}) == themeOf(ThemeId::Light).canvas);
    titles = w.titles();
    view = w.session.viewport().visible();
  }
  std::filesystem::remove_all(cacheFolder());
  TestWindow w(file, Persistence::On);
  CHECK(w.titles() == titles);
  CHECK(w.session.viewport().visible() == view);
  CHECK(w.window.eventDock().isHidden());
  CHECK(w.window.preferences().colorScheme().theme == ThemeId::Light);
  CHECK(w.window.preferences().recentFiles().value(0).toStdString() == file.generic_string());
  CHECK(w.session.bookmarks().at(0).note == "slow here");
  w.press("Shift+F J");
  CHECK(w.session.timeSelection() == w.session.bookmarks()[0].span);
  w.press("Ctrl+7 Down Delete");
  CHECK(w.session.bookmarks().empty());
  std::filesystem::remove_all(configFolder());
}

TEST_CASE("Open with options loads a part, says so, and keeps to it on reloading") {
  TestWindow w{Path()};
  w.command("open options");
  w.find<QLineEdit>("fileNameEdit").setText(fromPath(dataFile("contexts.sqlite")));
  QTest::keyClick(&w.find<QLineEdit>("fileNameEdit"), Qt::Key_Return);
  w.settle();
  auto& from = w.find<QLineEdit>({}, &w.find<QDialog>("load-options"));
  QTest::keyClicks(&from, "1.08 s");
  QTest::keyClick(&from, Qt::Key_Return);
  w.settle();
  w.press("F5");
  CHECK(kernels(w) == 139);
  CHECK_THAT(w.label("part-banner"), mentions("only a part of the trace: from 1.080 000 000 s"));
}

TEST_CASE("reloading keeps the layout by row names when the file has changed") {
  const Path file = sampleCopy();
  TestWindow w(file, Persistence::On);
  w.chooseFromMenu(w.header("fluid"), "Hide the row");
  w.chooseFromMenu(w.header("Context 3 · foam"), "Pin");
  writeFile(readFile(dataFile("graph_level.sqlite")), file);
  w.press("F5");
  CHECK(kernels(w) == 50);
  CHECK(w.titles().front() == "Context 3 · foam");
  CHECK(std::ranges::count(w.titles(), "fluid") == 0);
}

TEST_CASE("version 1 of the saved state opens whole") {
  std::filesystem::remove_all(dataFolder());
  const Path file = sampleCopy();
  const Path saved = firstSavedViewFile(*open(file));
  std::filesystem::create_directories(saved.parent_path());
  writeFile(readFile(dataFile("view_state_1.json")), saved);
  const TestWindow w(file, Persistence::On);
  CHECK(w.session.bookmarks() == std::vector<Bookmark>{{{{1061000000}, {1062000000}}, "größe"}});
  CHECK(w.session.viewport().visible() == TimeRange{{1060000000}, {1063000000}});
  const std::vector<std::string> titles = w.titles();
  CHECK(std::vector(titles.begin(), titles.begin() + 6) ==
        std::vector<std::string>{"Context 2 · fluid", "GPU 0 · NVIDIA H200", "Idle, by cause", "Context 3 · foam",
                                 "Ranges on the GPU", "sph::density<96, float>"});
  CHECK(w.session.rows().lines()[0].height == 80);
  CHECK(titles.back() == "1 hidden row");
}

TEST_CASE("saved state that is damaged or from a newer version is never overwritten") {
  const auto [content, keptAs] =
      GENERATE(table<std::string, std::string>({{R"({"version": 1, "bookm)", ".damaged"}, {R"({"version": 99})", ""}}));
  const Path file = sampleCopy();
  const Path saved = savedViewFile(*open(file));
  std::filesystem::create_directories(saved.parent_path());
  writeFile(content, saved);
  {
    TestWindow w(file, Persistence::On);
    CHECK_THAT(w.label({}, &w.find<QDialog>("message")), mentions("saved view"));
    w.session.camera().centerOn({1061000000});
  }
  CHECK(readFile(saved.string() + keptAs) == content);
}

TEST_CASE("a cache that proves damaged while it is shown is rebuilt") {
  const Path file = writeFile(readFile(dataFile("train_b16.sqlite")));
  CHECK(totals(open(file)).kernels == 4070);
  const Path store = only(open(file)).store();
  std::string bytes = readFile(store);
  bytes[bytes.size() * GENERATE(0U, 2U, 4U, 7U, 9U) / 10] ^= 1;
  writeFile(bytes, store);
  TestWindow w(file);
  w.settle();
  w.press("Ctrl+1 Shift+R");
  CHECK(w.cell(0, "count") == "152");
}

TEST_CASE("the shortcut sheet lists every key, and no key does two things") {
  TestWindow w;
  w.press("?");
  const QString sheet = w.find<QTextBrowser>().toPlainText();
  std::set<QKeySequence> keys;
  for (const Actions::Entry& entry : w.window.actions().entries()) {
    CAPTURE(entry.info->id);
    CHECK(entry.action->shortcuts().isEmpty() == entry.info->keys.empty());
    for (const QKeySequence& key : entry.action->shortcuts())
      CHECK((keys.insert(key).second && sheet.contains(entry.action->text()) && !key.toString().isEmpty()));
  }
}

TEST_CASE("loading a part of a trace keeps the saved choices of the other rows") {
  const Path file = sampleCopy();
  TestWindow w(file, Persistence::On);
  w.doubleClick(w.header("foam"));
  w.chooseFromMenu(w.header("Ranges"), "Hide the row");
  w.window.openPart({QString::fromStdString(file.string())}, {.time = {kAllTime.start, Time{200'000'000}}});
  w.settle();
  REQUIRE(!w.session.rows().choices().hidesRows());
  w.window.loadAll();
  w.settle();
  CHECK(w.session.rows().choices().hidesRows());
}

TEST_CASE("a late result does not override a newer choice") {
  TestWindow w;
  w.session.setScope(ScopeMode::SteadySteps);
  w.session.setScope(ScopeMode::Visible);
  w.settle();
  CHECK(w.session.scopeMode() == ScopeMode::Visible);
}

TEST_CASE("J gets past two bookmarks of the same time") {
  TestWindow w;
  const TimeRange first{{1'060'000'000}, {1'061'000'000}};
  const TimeRange last{{1'090'000'000}, {1'091'000'000}};
  w.session.setBookmarks({{first, "one"}, {first, "two"}, {last, "three"}});
  w.press("J J");
  CHECK(w.session.timeSelection() == last);
}

TEST_CASE("reloading a folder finds the files that have come since") {
  const Path folder = writeFile(readFile(dataFile("ranks/rank0.json.gz")), newPath("rank0.json.gz")).parent_path();
  TestWindow w(folder);
  writeFile(readFile(dataFile("ranks/rank1.json.gz")), folder / "rank1.json.gz");
  w.press("F5");
  CHECK(w.session.traces().size() == 2);
}

TEST_CASE("a screenshot shows the tab that is asked for, and names those that the trace has") {
  ScreenshotRequest request{{fromPath(dataFile("stalls.sqlite"))}, fromPath(newPath("a.png")), "800x600"};
  takeScreenshot(request);
  const QImage summary(request.output);
  request.tab = "what-if";
  takeScreenshot(request);
  CHECK(QImage(request.output) != summary);
  request.tab = "compare";
  CHECK_THROWS_WITH(takeScreenshot(request), mentions("has no tab 'compare'") && mentions("kernels, summary"));
  for (const char* name : {"summary", "findings", "api", "calls", "range"}) {
    request.tab = name;
    CHECK_NOTHROW(takeScreenshot(request));
  }
  request.tab = "compare";
  request.after = fromPath(dataFile("graph_level.sqlite"));
  CHECK_NOTHROW(takeScreenshot(request));
}

TEST_CASE("a screenshot replaces a picture, and anything else only by force") {
  const Path target = writeFile(readFile(dataFile("stalls.sqlite")), newPath("other.sqlite"));
  ScreenshotRequest request{{fromPath(dataFile("contexts.sqlite"))}, fromPath(target), "640x480"};
  CHECK_THROWS_WITH(takeScreenshot(request), mentions("is no picture"));
  CHECK(readFile(target) == readFile(dataFile("stalls.sqlite")));
  request.replacesAnything = true;
  takeScreenshot(request);
  request = {request.files, request.output, "800x600"};
  takeScreenshot(request);
  CHECK(QImage(request.output, "PNG").width() == 800);
}
