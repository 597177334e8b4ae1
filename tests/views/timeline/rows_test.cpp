#include <QAccessible>

#include "tests/views/test_window.h"

using namespace warpline;
using namespace warpline::test;
using Titles = std::vector<std::string>;

namespace {

/// Each launches one kernel; the higher its id, the longer.
Traces manyThreads() {
  return build([](TraceBuilder& b) {
    for (int id = 1; id <= 3000; ++id) addLaunch(b, b.rows().thread(b.rows().process(1, 1), id), id * 10'000, id);
  });
}

Titles startingWith(const TestWindow& w, std::string_view start) {
  Titles titles = w.titles();
  std::erase_if(titles, [&](const std::string& title) { return !title.starts_with(start); });
  return titles;
}

}  // namespace

TEST_CASE("all three contexts have a row on the screen, and a double click opens one into its streams") {
  TestWindow w;
  CHECK(startingWith(w, "Context") == Titles{"Context 1", "Context 2 · fluid", "Context 3 · foam"});
  for (const std::string& title : startingWith(w, "Context")) CHECK_FALSE(w.layout().clipOf(w.line(title)).isEmpty());
  CHECK(w.window.timeline().verticalScrollBar()->value() == 0);
  CHECK(startingWith(w, "Stream 7").empty());
  w.doubleClick(w.header("Context 1"));
  CHECK(startingWith(w, "Stream 7").size() == 1);
  w.press("Space");
  CHECK(startingWith(w, "Stream 7").empty());
}

TEST_CASE("of 3,000 busy threads the eight busiest start unfolded, and Show more, all and less change that") {
  TestWindow w(manyThreads());
  REQUIRE(startingWith(w, "Thread").size() == 8);
  CHECK(startingWith(w, "Thread")[0] == "Thread 3000");
  w.clickLink("2,992 more threads", "Show more");
  CHECK(startingWith(w, "Thread").size() == 16);
  w.clickLink("2,984 more threads", "Show all");
  CHECK(startingWith(w, "Thread").size() == 3000);
  const std::size_t earlier = w.window.timeline().effort().work;
  w.window.timeline().verticalScrollBar()->setValue(500);
  const Line* fold = w.layout().lineAt(w.layout().size().height() - 2);
  CHECK(w.layout().linksOf(*fold).at(0).text == "Show less");
  w.window.grab();
  CHECK(w.window.timeline().effort().work - earlier < 3100);
  w.clickLink("All 3,000 threads", "Show less");
  CHECK(startingWith(w, "Thread").size() == 8);
  w.chooseFromMenu(w.header("Thread 2999"), "Show more");
  CHECK(startingWith(w, "Thread").size() == 16);
}

TEST_CASE("the filter finds rows by name or id, folded ones too") {
  TestWindow w;
  const Titles before = w.titles();
  w.press("Ctrl+L");
  w.type("NSYS c");
  CHECK(w.titles().at(1) == "[NSys Comms]");
  w.press("Ctrl+A");
  w.type("803");
  CHECK(Titles{w.titles().at(0), w.titles().at(1)} == Titles{"Process 782 · ./contexts", "foam"});
  w.press("Ctrl+A Delete");
  CHECK(w.titles() == before);
}

TEST_CASE("one key leads to a launch call on a folded thread") {
  TestWindow w(manyThreads());
  w.press("L");
  CHECK(w.selectedName() == "cudaLaunchKernel");
  CHECK(startingWith(w, "Thread 1500").size() == 1);
  CHECK_FALSE(w.layout().clipOf(*w.session.rows().current()).isEmpty());
}

TEST_CASE("rows hide, alone or all but one, cost nothing then, and come back") {
  TestWindow w;
  const Titles before = w.titles();
  w.chooseFromMenu(w.header("Context 2 · fluid"), "Hide the row");
  CHECK(startingWith(w, "Context").size() == 2);
  w.clickLink("1 hidden row", "Show hidden rows");
  CHECK(w.titles() == before);
  w.chooseFromMenu(w.header("Context 1"), "Hide all others");
  CHECK(w.titles() == Titles{"GPU 0 · NVIDIA H200", "Context 1", "Other rows are hidden"});
  const auto workOfZoom = [&w](double notches) {
    w.window.grab();
    const std::size_t earlier = w.window.timeline().effort().work;
    w.session.camera().zoom(notches);
    w.window.grab();
    return w.window.timeline().effort().work - earlier;
  };
  const std::size_t workOfOneRow = workOfZoom(-2);
  w.session.camera().zoom(2);
  w.press("U");
  CHECK(w.titles() == before);
  CHECK(workOfOneRow * 5 < workOfZoom(-2));
}

TEST_CASE("rows are pinned, reordered and resized by mouse and by key") {
  TestWindow w;
  w.drag(w.header("Context 1"), w.header("Context 3 · foam"));
  CHECK(startingWith(w, "Context").back() == "Context 1");
  w.press("Ctrl+Up");
  CHECK(startingWith(w, "Context")[1] == "Context 1");
  const QRect box = w.layout().clipOf(w.line("Context 1"));
  w.drag({100, box.bottom()}, {100, box.bottom() + 30});
  w.press("Shift+Down");
  CHECK(w.line("Context 1").height == box.height() + 42);
  w.press("P End");
  CHECK(w.titles()[0] == "Context 1");
  CHECK(w.window.timeline().verticalScrollBar()->value() > 0);
  CHECK(w.layout().topOf(w.session.rows().lines()[0]) == TimelineGeometry::kRulerHeight);
}

TEST_CASE("a context expands by kernel, heaviest first") {
  TestWindow w;
  w.press("K");
  CHECK(startingWith(w, "Stream").empty());
  CHECK(startingWith(w, "sph::").at(0) == "sph::density<96, float>");
  CHECK(w.line("sph::forces").lanes[0].size() == 20);
}

TEST_CASE("hundreds of streams pack into the lanes that their overlap needs, and fold") {
  TestWindow w(build([](TraceBuilder& b) {
    const NameId name = b.name(EventKind::Kernel, "k");
    const RowId context = b.rows().context(b.rows().gpu(0), RowId::None, 1);
    for (int i = 1; i <= 300; ++i)
      b.add(b.rows().stream(context, i),
            {{10 * i}, {10 * i + 25}, name, b.detail(Launch{.name = name, .gpu = GpuId{}})});
  }));
  CHECK(w.line("Context 1").lanes.size() == 3);
  w.click({26, w.header("Context 1").y()});
  CHECK(w.titles().back() == "292 more streams");
}

TEST_CASE("a screen reader is given the visible rows and the selection") {
  TestWindow w;
  const QAccessibleInterface* timeline = QAccessible::queryAccessibleInterface(&w.window.timeline());
  CHECK(timeline->childCount() == std::ssize(w.layout().visibleLines()));
  w.press("Home Down Down");
  CHECK(timeline->focusChild()->text(QAccessible::Name).toStdString() == "Context 1");
  CHECK(timeline->child(2)->state().collapsed == 1);
  CHECK_THAT(timeline->text(QAccessible::Value).toStdString(), mentions("Kernel sph::density<96, float>, 278.8 µs"));
}
