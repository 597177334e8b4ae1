#include "app/gui/record_dialog.h"

#include <QPlainTextEdit>
#include <QSignalSpy>

#include "tests/views/test_window.h"
#include "timeline/platform/folders.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("File › Record shows the output as it comes, and after Stop opens the trace") {
  setEnvironmentVariable("WARPLINE_RECORDER", "/bin/sh");
  const Path folder = writeFile(readFile(dataFile("everything.events")), newPath("real")).parent_path();
  TestWindow w{Path()};
  w.press("Ctrl+R");
  w.press("Return");
  CHECK_THAT(w.label("note"), mentions("Give the command"));
  w.type("cp real \"$WARPLINE_SPOOL/1.events\"; echo $GREETING; sleep 600");
  w.find<QLineEdit>("folder").setText(QString::fromStdString(folder));
  w.find<QPlainTextEdit>("environment").setPlainText("GREETING=a=b");
  auto& log = w.find<QPlainTextEdit>("log");
  QSignalSpy output(&log, &QPlainTextEdit::textChanged);
  w.press("Return");
  while (!log.toPlainText().contains("a=b")) REQUIRE(output.wait(60'000));

  QSignalSpy recorded(&w.find<RecordDialog>(), &RecordDialog::recorded);
  w.click({5, 5}, Qt::LeftButton, &w.find<QPushButton>("stop"));
  REQUIRE((recorded.count() == 1 || recorded.wait(60'000)));
  w.settle();
  CHECK(totals(w.session.request().traces).kernels == 4);
  CHECK(w.window.findChild<RecordDialog*>() == nullptr);
}
