#include <fmt/format.h>

#include <QLineEdit>
#include <QSignalSpy>
#include <QTextDocumentFragment>
#include <QTreeWidget>

#include "app/files/open_run.h"
#include "tests/views/test_window.h"
#include "timeline/store/own_recordings.h"
#include "views/common/qt_text.h"
#include "views/panel/event_panel.h"
#include "views/session/navigation.h"
#include "views/source/editors.h"

using namespace warpline;
using namespace warpline::test;

namespace {

std::string shownIn(const TestWindow& w, const QString& name) {
  const QLabel& label = w.find<QLabel>(name);
  return label.isVisible() ? QTextDocumentFragment::fromHtml(label.text()).toPlainText().toStdString() : "";
}

Path sampleTrace() { return sourceFile("resources/samples/pipeline.sqlite"); }

}  // namespace

TEST_CASE("a measured kernel has its verdict, throughputs, stalls and roofline, and its gain is one click away") {
  TestWindow w(sampleTrace());
  REQUIRE(w.selectedName() == "blur_columns");
  CHECK_THAT(w.label("kernel-verdict"), mentions("Memory-bound") && mentions("12.5% of the bytes loaded"));
  CHECK_THAT(w.find<QWidget>("Throughput and occupancy").accessibleDescription().toStdString(),
             mentions("Achieved occupancy: 74.1%; Theoretical: 100%"));
  CHECK_THAT(w.find<QWidget>("Stall reasons").accessibleDescription().toStdString(), mentions("Load queue full"));
  const ChartData& roofline = w.find<Chart>("Roofline").data();
  REQUIRE(roofline.marker);
  CHECK(roofline.marker.value_or(QPointF()).y() < roofline.line.back().y());
  w.followLink("kernel-gain", 0);
  CHECK(w.window.tables().currentTab().id == kWhatIfTab);
  REQUIRE(w.session.changes().size() == 1);
  CHECK(w.session.changes()[0].subject == "“blur_columns”");
}

TEST_CASE("Nsight Compute's CSV opens on its counters, and a kernel without any has no verdict") {
  TestWindow w(dataFile("ncu_details.csv"), Persistence::Off, Start::AsForUsers);
  CHECK(w.window.tables().currentTab().id == kKernelsTab);
  CHECK_FALSE(w.cell(0, "bound").empty());
  CHECK_THAT(w.label("kernel-verdict"), mentions("1 of a warp's 32 threads"));
  CHECK_THAT(w.label("counter-origin"), mentions("Nsight Compute"));
  w.window.showTraces(open(dataFile("contexts.sqlite")));
  w.settle();
  CHECK_FALSE(w.find<QLabel>("kernel-verdict").isVisible());
}

TEST_CASE(
    "the panel shows the launch's line, the definition and the folded stack, and E asks for the line that is shown") {
  TestWindow w(sampleTrace());
  CHECK_THAT(shownIn(w, "source-places"),
             mentions("Launched at pipeline.cu:61") && mentions("Defined at pipeline.cu:32"));
  CHECK_THAT(shownIn(w, "source-excerpt"), mentions("blur_columns<<<grid, 256>>>"));
  CHECK_THAT(shownIn(w, "source-stack"), mentions("main") && !mentions("__device_stub"));
  w.followLink("source-stack", 1);
  CHECK_THAT(shownIn(w, "source-stack"), mentions("__device_stub"));
  w.followLink("source-places", 0);
  CHECK_THAT(shownIn(w, "source-excerpt"), mentions("__global__ void blur_columns"));

  const QSignalSpy wanted(&w.window.panel().source(), &SourceSection::editorWanted);
  w.window.timeline().setFocus();
  w.press("E");
  REQUIRE(wanted.size() == 1);
  CHECK(wanted[0] == QVariantList{fromPath(sourceFile("resources/samples/pipeline.cu")), 32});
  CHECK(w.find<QLineEdit>("editor-command").text().contains("{file}"));
}

TEST_CASE("a file from another machine is located once, and that is remembered") {
  const Path trace = writeFile(readFile(sampleTrace()));
  const Path local = writeFile(readFile(sourceFile("resources/samples/pipeline.cu")), newPath("pipeline.cu"));
  {
    TestWindow w(trace, Persistence::On);
    CHECK_THAT(shownIn(w, "source-file-note"), mentions("not on this machine"));
    w.followLink("source-file-note", 0);
    w.chooseFile(local);
    CHECK_THAT(shownIn(w, "source-excerpt"), mentions("blur_columns<<<"));
  }
  TestWindow w(trace, Persistence::On);
  CHECK_THAT(shownIn(w, "source-excerpt"), mentions("blur_columns<<<"));
  w.command("Forget the located");
  CHECK(shownIn(w, "source-excerpt").empty());
}

TEST_CASE("a path from a trace is one argument, and only ordinary files are read") {
  const QString nasty = "/a b/$(x); \"y\" {line}.cu";
  CHECK(editorCommand(kEditors[0].command, nasty, 7) == QStringList{"code", "--goto", nasty + ":7"});
  CHECK(editorCommand(kEditors[1].command, nasty, 7) == QStringList{"devenv", nasty, "/command", "Edit.GoTo 7"});
  CHECK(editorCommand("\"/my tools/edit\" +{line}", nasty, 7) == QStringList{"/my tools/edit", "+7", nasty});

  const Path file = writeFile("one\r\n\ttwo\r\n", newPath("-k.cu"));
  SourceFolders folders;
  CHECK(folders.find("/dev/zero", "/run.sqlite").isEmpty());
  CHECK(folders.find("-k.cu", fromPath(file.parent_path() / "run.sqlite")) == fromPath(file));
  folders.remap(R"(C:\src\other.cu)", fromPath(file.parent_path() / "other.cu"));
  CHECK(folders.find(R"(C:\src\-k.cu)", "/run.sqlite") == fromPath(file));
  CHECK(readExcerpt(fromPath(file), 2).lines == QStringList{"one", "    two"});
  CHECK(readExcerpt(fromPath(file), 3).lines.isEmpty());
}

TEST_CASE("a file that a colleague's trace names is shown only when the user asks") {
  const Path secret = writeFile("one\npassword\n", newPath(GENERATE("file.txt", "settings.py")));
  const Path trace = writeFile(fmt::format(
      R"([{{"ph":"X","cat":"python_function","name":"{}(2): f","pid":9,"tid":1,"ts":1,"dur":30}},
{{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":1,"ts":10,"dur":2,"args":{{"correlation":5}}}},
{{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":50,"dur":5,"args":{{"correlation":5}}}}])",
      secret.generic_string()));
  TestWindow w(trace);
  CHECK(shownIn(w, "source-excerpt").empty());
  CHECK_THAT(shownIn(w, "source-file-note"), mentions("Show it"));
  w.followLink("source-file-note", 0);
  CHECK_THAT(shownIn(w, "source-excerpt"), mentions("password"));
}

TEST_CASE("source code is shown unasked beside the trace, in a located folder, and for the user's own recording") {
  const Path trace = writeFile("a recording", newPath("run.sqlite"));
  const Path elsewhere = writeFile("", newPath("far.py"));
  SourceFolders folders;
  const auto isShown = [&](const Path& file) { return folders.mayShowUnasked(fromPath(file), fromPath(trace)); };
  CHECK(isShown(writeFile("", trace.parent_path() / "near.cu")));
  CHECK_FALSE(isShown(writeFile("", trace.parent_path() / "token.txt")));
  CHECK_FALSE(isShown(trace.parent_path() / ".." / elsewhere.parent_path().filename() / "far.py"));
  folders.remap("/src/far.py", fromPath(elsewhere));
  CHECK(isShown(elsewhere));
  folders.forget();
  rememberOwnRecording(trace);
  CHECK(isShown(elsewhere));
}

TEST_CASE("a sampled kernel's hot lines lead to its source, which starts at the hottest, and E opens that") {
  TestWindow w(sampleTrace());
  CHECK_THAT(shownIn(w, "hot-lines"), mentions("pipeline.cu:37") && mentions("global memory"));
  w.window.timeline().setFocus();
  w.press("Shift+E");
  w.settle();
  auto& lines = w.find<QTreeWidget>("hot-source");
  REQUIRE(lines.currentItem() != nullptr);
  CHECK(lines.currentItem()->text(0) == "37");
  CHECK(lines.currentItem()->text(2).contains("sum += image["));
  const QSignalSpy wanted(&w.window.panel().source(), &SourceSection::editorWanted);
  Q_EMIT lines.itemActivated(lines.currentItem(), 0);
  REQUIRE(wanted.size() == 1);
  CHECK(wanted[0] == QVariantList{fromPath(sourceFile("resources/samples/pipeline.cu")), 37});
}

TEST_CASE("without its file, a kernel's source window still lists the lines") {
  TestWindow w(dataFile("kernels_samples.sqlite"));
  w.window.panel().hotLines().showSource();
  w.settle();
  CHECK_THAT(shownIn(w, "hot-source-note"), mentions("not on this machine"));
  CHECK(w.find<QTreeWidget>("hot-source").currentItem()->text(0) == "103");
}

TEST_CASE("a comparison shows the source of the kernel in both runs") {
  TestWindow w(sampleTrace());
  Job job;
  w.window.showTraces(
      openComparison({sampleTrace()}, {sourceFile("resources/samples/pipeline_fixed.sqlite")}, {}, job));
  w.settle();
  const Trace& before = w.session.traces()[TraceId{}];
  goToEvent(w.session, {TraceId{}, before.kernelsByStart()[1]}, Zoom::Keep);
  w.settle();
  w.window.panel().hotLines().showSource();
  w.settle();
  const QList<QTreeWidget*> panes = w.window.findChildren<QTreeWidget*>("hot-source");
  REQUIRE(panes.size() == 2);
  for (const QTreeWidget* pane : panes) CHECK(pane->currentItem()->text(0) == "37");
}
