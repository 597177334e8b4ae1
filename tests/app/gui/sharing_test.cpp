#include <fmt/format.h>

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

#include "app/files/export.h"
#include "app/gui/file_actions.h"
#include "tests/support/catch.h"
#include "tests/support/command.h"
#include "tests/support/scene.h"
#include "tests/views/test_window.h"
#include "timeline/platform/folders.h"
#include "views/common/qt_text.h"
#include "views/session/view_state.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("a shared file opens at the same place, with the notes and without the owner's paths") {
  std::filesystem::remove_all(dataFolder());
  const Path shared = newPath("shared.sqlite");
  const Path source = writeFile(readFile(dataFile("contexts.sqlite")));
  TestWindow owner(source, Persistence::On);
  owner.press("N F B");
  owner.type("look here");
  owner.press("Return P S S V Ctrl+Shift+E");
  owner.chooseFile(shared);
  CHECK_THAT(readFile(shared), !mentions(source.parent_path().string()));

  TestWindow colleague(shared, Persistence::On, Start::AsForUsers);
  CHECK(colleague.session.viewport().visible() == owner.session.viewport().visible());
  CHECK(colleague.session.bookmarks() == owner.session.bookmarks());
  CHECK(colleague.session.selection().value().span == owner.session.selection()->span);
  CHECK(colleague.session.rows().lines()[0].isPinned);
  CHECK(totals(colleague.session.request().traces).kernels < 100);
  CHECK(sharedNotesOf(colleague.session.traces()).bookmarks.at(0).note == "look here");
}

TEST_CASE("a shared view that is damaged is named, and the trace opens without it") {
  const Path plain = newPath("plain.sqlite");
  REQUIRE(run({"export", dataFile("contexts.sqlite"), "-o", plain}).status == ExitStatus::Done);
  const TestWindow w(database("CREATE TABLE shared_view (json); INSERT INTO shared_view VALUES ('{')", plain),
                     Persistence::Off, Start::AsForUsers);
  CHECK_THAT(w.label({}, &w.find<QDialog>("message")), mentions("is damaged"));
  CHECK(totals(w.session.request().traces).kernels == 272);
}

TEST_CASE("the window and the command line put the user's notes into a report") {
  std::filesystem::remove_all(dataFolder());
  const Path source = writeFile(readFile(dataFile("contexts.sqlite")));
  const Path page = newPath("report.html");
  TestWindow w(source, Persistence::On);
  w.press("B");
  w.type("<i>slow</i>");
  w.press("Return Ctrl+E");
  w.chooseFile(page);
  const std::string fromWindow = readFile(page);
  CHECK_THAT(fromWindow, mentions("&#60;i&#62;slow") && !mentions("<i>slow"));
  REQUIRE(run({"export", source, "-o", page, "--force"}).status == ExitStatus::Done);
  CHECK(readFile(page) == fromWindow);
}

TEST_CASE("a shared view holds until the user has saved one, and a newer version of the file brings its own") {
  const Path shared = newPath("shared.sqlite");
  const auto share = [&](int start) {
    exportScope({open(dataFile("contexts.sqlite"))}, shared, Existing::Replace, Job(),
                {.view = fmt::format(R"({{"version": 1, "rows": [], "bookmarks": [],
                                         "view": {{"start_ns": {}, "end_ns": 1070000000}}}})",
                                     start)});
    std::filesystem::last_write_time(shared, std::filesystem::last_write_time(dataFile("contexts.sqlite")));
  };
  const auto openingView = [&] {
    TestWindow w(shared, Persistence::On, Start::AsForUsers);
    const TimeRange view = w.session.viewport().visible();
    w.press("W");
    return view;
  };
  share(1060000000);
  CHECK(openingView().start.ns == 1060000000);
  CHECK(openingView().start.ns > 1060000000);
  share(1050000000);
  CHECK(openingView().start.ns == 1050000000);
}

TEST_CASE("every dialog that writes asks before it replaces the file that it has given an ending") {
  const auto [command, ending] =
      GENERATE(table<const char*, std::string>({{"share", ".sqlite"}, {"export", ".html"}, {"save-csv", ".csv"}}));
  INFO(command);
  const Path typed = newPath("train.v2");
  const Path existing = writeFile("precious", typed.string() + ending);
  TestWindow w;
  for (const bool agrees : {false, true}) {
    w.window.actions()[command]->trigger();
    w.settle();
    w.chooseFile(typed);
    auto& prompt = w.find<QMessageBox>();
    CHECK_THAT(prompt.text().toStdString(), mentions("train.v2" + ending));
    w.click({5, 5}, Qt::LeftButton, agrees ? &w.find<QPushButton>("replace") : prompt.button(QMessageBox::Cancel));
    CHECK((readFile(existing) != "precious") == agrees);
  }
  CHECK_FALSE(std::filesystem::exists(typed));
}

TEST_CASE("Export writes the timeline, the table in view or a folder, by the type of file") {
  TestWindow w;
  const auto exported = [&](std::string_view name, const QString& type) {
    Path path = newPath(name);
    w.press("Ctrl+E");
    auto& dialog = w.find<QFileDialog>();
    dialog.selectNameFilter(dialog.nameFilters().filter(type).at(0));
    w.chooseFile(path);
    return path;
  };
  CHECK(QImage(fromPath(exported("view", "picture")) + ".png").size() == w.window.centralWidget()->size());
  CHECK(readFile(exported("kernels.csv", "table in view")).starts_with("short_name,"));
  CHECK(std::filesystem::exists(exported("tables", "folder") / "kernels.csv"));
}

TEST_CASE("aligning two runs anew leaves each note on its own kernel") {
  std::filesystem::remove_all(dataFolder());
  TestWindow w(dataFile("train_b16.sqlite"), Persistence::On);
  w.window.compareWith({fromPath(dataFile("torch_stacks.json.gz"))});
  w.settle();
  const EventRef kernel{TraceId{1}, w.session.traces()[TraceId{1}].kernels()[0].medianEvent};
  const TimeRange before = w.session.traces().spanOf(kernel);
  w.session.setBookmarks({{before, "after", kernel.trace}});
  alignRuns(w.window, AlignAt::Start);
  w.settle();
  REQUIRE(w.session.traces().spanOf(kernel) != before);
  CHECK(w.session.bookmarks().at(0).span == w.session.traces().spanOf(kernel));
  const Traces alone = open(dataFile("torch_stacks.json.gz"));
  CHECK(loadNotes(*alone).bookmarks == std::vector<Bookmark>{{alone->spanOf({TraceId{}, kernel.event}), "after"}});
}
