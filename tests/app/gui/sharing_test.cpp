#include "app/files/shared_view.h"
#include "tests/support/catch.h"
#include "tests/support/command.h"
#include "tests/support/scene.h"
#include "tests/views/test_window.h"
#include "views/common/qt_text.h"
#include "views/session/view_state.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("a shared file opens at the same place, with the notes and without the owner's paths") {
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
  CHECK(bookmarksOf(colleague.session.traces()).at(0).note == "look here");
}

TEST_CASE("a shared view that is damaged is named, and the trace opens without it") {
  const Path plain = newPath("plain.sqlite");
  REQUIRE(run({"export", dataFile("contexts.sqlite"), "-o", plain}).status == ExitStatus::Done);
  const TestWindow w(database("CREATE TABLE shared_view (json); INSERT INTO shared_view VALUES ('{')", plain),
                     Persistence::Off, Start::AsForUsers);
  CHECK_THAT(w.label({}, &w.find<QDialog>("message")), mentions("are damaged"));
  CHECK(totals(w.session.request().traces).kernels == 272);
}

TEST_CASE("the window and the command line put the user's notes into a report") {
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
