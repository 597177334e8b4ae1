#include "app/gui/record_dialog.h"

#include <QCheckBox>
#include <QComboBox>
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
  w.type("cp real \"$WARPLINE_SPOOL/1.events\"; tr '\\0' ' ' </proc/$PPID/cmdline; echo $GREETING; sleep 600");
  w.find<QLineEdit>("folder").setText(QString::fromStdString(folder));
  w.find<QPlainTextEdit>("environment").setPlainText("GREETING=a=b");
  w.find<QComboBox>("counters").setCurrentIndex(2);
  w.find<QLineEdit>("counters-kernel").setText("gemm|conv");
  w.find<QCheckBox>("stacks").setChecked(true);
  auto& log = w.find<QPlainTextEdit>("log");
  QSignalSpy output(&log, &QPlainTextEdit::textChanged);
  w.press("Return");
  while (!log.toPlainText().contains("a=b")) REQUIRE(output.wait(60'000));

  CHECK_THAT(log.toPlainText().toStdString(), mentions("--counters=full --counters-kernel=gemm|conv --stacks --"));
  QSignalSpy recorded(&w.find<RecordDialog>(), &RecordDialog::recorded);
  w.click({5, 5}, Qt::LeftButton, &w.find<QPushButton>("stop"));
  REQUIRE((recorded.count() == 1 || recorded.wait(60'000)));
  w.settle();
  CHECK(totals(w.session.request().traces).kernels == 4);
  CHECK(w.window.findChild<RecordDialog*>() == nullptr);
}

TEST_CASE("a run without GPU work leaves the open trace and the program's output in place") {
  setEnvironmentVariable("WARPLINE_RECORDER", "/bin/sh");
  TestWindow w;
  w.press("Ctrl+R");
  w.type(GENERATE("echo no such module", "echo no such module; exit 1"));
  w.find<QLineEdit>("folder").setText(QString::fromStdString(newPath().parent_path()));
  w.press("Return");
  REQUIRE(QTest::qWaitFor([&] { return w.find<QPushButton>("start").isEnabled(); }, 60'000));
  w.settle();
  CHECK_THAT(w.label("note"), mentions("Nothing ran on a GPU"));
  CHECK_THAT(w.find<QPlainTextEdit>("log").toPlainText().toStdString(), mentions("no such module"));
  CHECK(totals(w.session.request().traces).kernels == 272);
}
