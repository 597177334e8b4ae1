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

TEST_CASE("with a host, the dialog records there with its variables, stops the program, and opens what comes back") {
  setEnvironmentVariable("WARPLINE_RECORDER", "/bin/sh");
  // This stand-in for ssh runs the host's side on this machine. tests/remote has the tests with a real one.
  const Path host = writeFile(readFile(dataFile("everything.events")), newPath("real")).parent_path();
  const Path ssh = writeFile("#!/bin/sh\nexec env -u WARPLINE_HOST_GREETING sh\n", newPath("ssh"));
  std::filesystem::permissions(ssh, std::filesystem::perms::owner_all);
  // A host with another processor runs the warpline on its PATH, and not a portable build that may be out of date.
  const Path uname = writeFile("#!/bin/sh\necho Linux aarch64\n", ssh.parent_path() / "uname");
  std::filesystem::permissions(uname, std::filesystem::perms::owner_all);
  const std::string path = environmentVariable("PATH").value_or("");
  setEnvironmentVariable("PATH", ssh.parent_path().string() + ":" + programFolder().string() + ":" + path);
  const Path trace = newPath("100%.sqlite");
  TestWindow w{Path()};
  w.press("Ctrl+R");
  w.type("cp real \"$WARPLINE_SPOOL/1.events\"; echo $GREETING; sleep 600");
  w.find<QLineEdit>("host").setText("gpu1");
  w.find<QLineEdit>("folder").setText(QString::fromStdString(host));
  w.find<QLineEdit>("output").setText(QString::fromStdString(trace));
  w.find<QPlainTextEdit>("environment").setPlainText("GREETING=a=b");
  auto& log = w.find<QPlainTextEdit>("log");
  QSignalSpy output(&log, &QPlainTextEdit::textChanged);
  w.press("Return");
  setEnvironmentVariable("PATH", path);
  while (!log.toPlainText().contains("a=b")) REQUIRE(output.wait(60'000));

  QSignalSpy recorded(&w.find<RecordDialog>(), &RecordDialog::recorded);
  w.click({5, 5}, Qt::LeftButton, &w.find<QPushButton>("stop"));
  REQUIRE((recorded.count() == 1 || recorded.wait(60'000)));
  w.settle();
  CHECK(w.session.traces().path(TraceId{}) == trace);
  CHECK(totals(w.session.request().traces).kernels == 4);
}
