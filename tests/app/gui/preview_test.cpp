#include "importers/preview.h"

#include "tests/support/protobuf_traces.h"
#include "tests/views/test_window.h"
#include "views/common/qt_text.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE(
    "the start of a trace can be looked at while it loads, shows no sums, and keeps its place when the rest arrives") {
  const Path file = GENERATE(dataFile("train_b16.sqlite"), dataFile("torch_stacks.json.gz"),
                             writeFile(reportOf(dataFile("train_b16.sqlite")).pack()));
  Job job;
  const Traces start = openPreview(file, job, 300);
  REQUIRE(start);
  const Traces whole = open(file);
  CHECK(only(start).eventCount() > 100);
  CHECK(only(start).eventCount() < only(whole).eventCount() / 2);

  TestWindow w(Path(), GENERATE(Persistence::Off, Persistence::On));
  w.window.openFiles({fromPath(file)});
  w.window.showPreview(start);
  CHECK(w.window.isShowingTraces());
  CHECK_THAT(w.label("part-banner"), mentions("only the start"));
  CHECK(w.label("summary").empty());
  CHECK_FALSE(w.window.tables().isVisible());
  CHECK_FALSE(w.window.actions()["export"]->isEnabled());
  CHECK(w.window.actions()["zoom-in"]->isEnabled());
  const EventRef picked{TraceId{}, idAt<EventId>(only(start).eventCount() / 2)};
  const std::string name(start->shortName(start->nameOf(picked)));
  w.session.select(Selection{picked, start->spanOf(picked)});
  const double x = w.session.viewport().xOf(start->spanOf(picked).start);

  w.settle();
  REQUIRE(only(w.session.request().traces).eventCount() == only(whole).eventCount());
  CHECK(w.selectedName() == name);
  CHECK(w.session.viewport().xOf(w.session.selectedSpan().value_or(TimeRange()).start) == Approx(x).margin(0.5));
  CHECK(w.window.tables().isVisible());
  CHECK_FALSE(w.find<QLabel>("part-banner").isVisible());
}

TEST_CASE("the trace that was open comes back if the one in the preview fails") {
  Job job;
  TestWindow w;
  w.window.openFiles({fromPath(writeFile("no trace"))});
  w.window.showPreview(openPreview(dataFile("train_b16.sqlite"), job, 300));
  w.settle();
  CHECK(totals(w.session.request().traces).kernels == 272);
  CHECK(openPreview(writeFile("no trace"), job) == nullptr);
}
