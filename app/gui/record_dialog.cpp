#include "app/gui/record_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDateTime>
#include <QDialogButtonBox>
#include <QDir>
#include <QFileDialog>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollBar>

#include "app/files/recordings.h"
#include "app/recorder/recorder_library.h"
#include "timeline/base/errors.h"
#include "timeline/platform/folders.h"
#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

constexpr int kMostLogLines = 5000;
constexpr int kLongestStopMilliseconds = 60'000;

QLineEdit* makeInput(const QString& name, const QString& text, const QString& hint) {
  auto* input = new QLineEdit(text);
  input->setObjectName(name);
  input->setAccessibleName(name);
  input->setPlaceholderText(hint);
  return input;
}

}  // namespace

RecordDialog::RecordDialog(Preferences& preferences, QWidget* parent)
    : QDialog(parent),
      preferences_(preferences),
      form_(new QWidget),
      command_(makeInput("command", preferences.value("record/command").toString(), "python train.py --steps 20")),
      folder_(makeInput("folder", preferences.value("record/folder", QDir::currentPath()).toString(), {})),
      environment_(new QPlainTextEdit),
      output_(makeInput("output", {}, "a name with the date and time, in that folder")),
      counters_(new QComboBox),
      measuredKernels_(makeInput("counters-kernel", preferences.value("record/counters_kernel").toString(),
                                 "Only kernels that match this pattern")),
      stacks_(new QCheckBox("The stack of every launch, and not of a sample")),
      wholeGraphs_(new QCheckBox("Graphs as a whole, which costs less")),
      log_(new QPlainTextEdit),
      note_(makeParagraph("The command runs in a shell. Its child processes land in the same trace.", Tone::Dim)) {
  setObjectName("record");
  setWindowTitle("Record a program");
  setAttribute(Qt::WA_DeleteOnClose);
  environment_->setObjectName("environment");
  environment_->setPlaceholderText("NAME=value, one on each line. These are not saved.");
  environment_->setTabChangesFocus(true);
  environment_->setFixedHeight(62);
  log_->setObjectName("log");
  log_->setAccessibleName("The program's output");
  log_->setPlaceholderText("The program's output appears here.");
  log_->setReadOnly(true);
  log_->setMaximumBlockCount(kMostLogLines);
  log_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  note_->setObjectName("note");

  auto* browse = new QPushButton("Choose…");
  browse->setAutoDefault(false);
  auto* place = new QHBoxLayout;
  place->addWidget(folder_);
  place->addWidget(browse);
  auto* fields = new QFormLayout(form_);
  fields->setContentsMargins({});
  fields->addRow("Command", command_);
  fields->addRow("Folder", place);
  fields->addRow("Environment", environment_);
  fields->addRow("Also record", makeOptions());
  fields->addRow("Save as", output_);
  auto* buttons = new QDialogButtonBox;
  record_ = buttons->addButton("Record", QDialogButtonBox::ActionRole);
  record_->setObjectName("start");
  close_ = buttons->addButton("Close", QDialogButtonBox::RejectRole);
  close_->setObjectName("stop");
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(18, 16, 18, 14);
  layout->setSpacing(12);
  for (QWidget* widget : std::initializer_list<QWidget*>{form_, log_, note_, buttons}) layout->addWidget(widget);
  record_->setDefault(true);
  command_->setFocus();
  resize(760, 520);
  try {
    static_cast<void>(recorderLibrary());
  } catch (const InputError& error) {
    showError(toQt(error.what()));
    form_->setEnabled(!kIsWindows);
    record_->setEnabled(!kIsWindows);
  }

  process_.setProcessChannelMode(QProcess::MergedChannels);
  process_.setStandardInputFile(QProcess::nullDevice());
  connect(browse, &QPushButton::clicked, this, [this] {
    auto* chooser = new QFileDialog(this, "The folder to run in", folder_->text());
    chooser->setAttribute(Qt::WA_DeleteOnClose);
    chooser->setFileMode(QFileDialog::Directory);
    connect(chooser, &QFileDialog::fileSelected, folder_, &QLineEdit::setText);
    chooser->open();
  });
  connect(record_, &QPushButton::clicked, this, &RecordDialog::start);
  connect(buttons, &QDialogButtonBox::rejected, this, &RecordDialog::reject);
  connect(&process_, &QProcess::readyRead, this, &RecordDialog::showOutput);
  connect(&process_, &QProcess::finished, this, &RecordDialog::finish);
  connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error != QProcess::FailedToStart) return;
    setRunning(false);
    showError("Cannot run " + process_.program() + ": " + process_.errorString());
  });
}

RecordDialog::~RecordDialog() {
  process_.disconnect(this);
  process_.terminate();
  process_.waitForFinished(kLongestStopMilliseconds);
}

void RecordDialog::reject() {
  if (process_.state() == QProcess::NotRunning) return QDialog::reject();
  wasStopped_ = true;
  note_->setText("Stopping… A second Stop kills the program.");
  process_.terminate();
}

QWidget* RecordDialog::makeOptions() {
  counters_->setObjectName("counters");
  counters_->setAccessibleName("Counters");
  counters_->addItem("No counters");
  counters_->addItem("An overview of counters", "overview");
  counters_->addItem("All counters, by replaying kernels", "full");
  counters_->setToolTip("Hardware counters say why a kernel is slow. A few launches of each are measured.");
  const auto enableFilter = [this] { measuredKernels_->setEnabled(counters_->currentIndex() > 0); };
  connect(counters_, &QComboBox::currentIndexChanged, this, enableFilter);
  counters_->setCurrentIndex(std::max(counters_->findData(preferences_.value("record/counters")), 0));
  enableFilter();
  stacks_->setObjectName("stacks");
  stacks_->setChecked(preferences_.value("record/stacks").toBool());
  wholeGraphs_->setObjectName("whole-graphs");
  wholeGraphs_->setChecked(preferences_.value("record/whole_graphs").toBool());
  auto* options = new QWidget;
  auto* grid = new QGridLayout(options);
  grid->setContentsMargins({});
  grid->addWidget(counters_, 0, 0);
  grid->addWidget(measuredKernels_, 0, 1);
  grid->addWidget(stacks_, 1, 0);
  grid->addWidget(wholeGraphs_, 1, 1);
  return options;
}

QStringList RecordDialog::takeOptions() {
  const QString counters = counters_->currentData().toString();
  preferences_.setValue("record/counters", counters);
  preferences_.setValue("record/counters_kernel", measuredKernels_->text());
  preferences_.setValue("record/stacks", stacks_->isChecked());
  preferences_.setValue("record/whole_graphs", wholeGraphs_->isChecked());
  QStringList flags;
  if (!counters.isEmpty()) flags << "--counters=" + counters;
  if (!counters.isEmpty() && !measuredKernels_->text().isEmpty())
    flags << "--counters-kernel=" + measuredKernels_->text();
  if (stacks_->isChecked()) flags << "--stacks";
  if (wholeGraphs_->isChecked()) flags << "--graphs=whole";
  return flags;
}

void RecordDialog::start() {
  const QDir folder(folder_->text().trimmed().replace(QRegularExpression("^~(?=/|$)"), QDir::homePath()));
  if (command_->text().trimmed().isEmpty()) return showError("Give the command that runs your program.");
  if (!folder.exists()) return showError("There is no folder " + folder.path() + ".");
  QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
  // Python would hold its output back, since it goes to no terminal.
  variables.insert("PYTHONUNBUFFERED", "1");
  for (const QString& line : environment_->toPlainText().split('\n')) {
    if (line.trimmed().isEmpty()) continue;
    if (line.trimmed().indexOf('=') < 1) return showError("“" + line + "” is not of the form NAME=value.");
    variables.insert(line.section('=', 0, 0).trimmed(), line.section('=', 1));
  }
  const QString dated = QDateTime::currentDateTime().toString("'run-'yyyyMMdd-HHmmss'.sqlite'");
  trace_ = folder.absoluteFilePath(output_->text().trimmed().isEmpty() ? dated : output_->text().trimmed());
  if (QFileInfo::exists(trace_)) return showError(trace_ + " exists. Choose another name.");
  preferences_.setValue("record/command", command_->text());
  preferences_.setValue("record/folder", folder_->text());

  log_->clear();
  wasStopped_ = false;
  setRunning(true);
  setTone(note_, Tone::Dim);
  note_->setText("Recording to " + trace_);
  process_.setWorkingDirectory(folder.path());
  process_.setProcessEnvironment(variables);
  process_.start(fromPath(programFolder() / "warpline"),
                 QStringList{"record", "-o", QString(trace_).replace("%", "%%")} + takeOptions() +
                     QStringList{"--", "/bin/sh", "-c", command_->text()});
}

void RecordDialog::showOutput() {
  static const QRegularExpression kTerminalCodes("\x1B\\[[0-9;?]*[A-Za-z]");
  const bool follows = log_->verticalScrollBar()->value() == log_->verticalScrollBar()->maximum();
  QTextCursor end(log_->document());
  end.movePosition(QTextCursor::End);
  end.insertText(QString(decoder_(process_.readAll())).remove(kTerminalCodes));
  if (follows) log_->verticalScrollBar()->setValue(log_->verticalScrollBar()->maximum());
}

void RecordDialog::finish(int status) {
  showOutput();
  setRunning(false);
  if (!QFileInfo::exists(trace_)) return showError("No trace was written. The output above says why.");
  try {
    if (!hasGpuWork(toPath(trace_)))
      return showError("Nothing ran on a GPU, so " + QFileInfo(trace_).fileName() +
                       " was not opened. The output above may say why.");
  } catch (const std::runtime_error& error) {
    return showError(toQt(error.what()));
  }
  Q_EMIT recorded(trace_);
  // The output of a program that failed is what the user needs next.
  if (status == 0 || wasStopped_) return accept();
  showError(QString("The program ended with status %1. Its trace is open behind this window.").arg(status));
}

void RecordDialog::showError(const QString& text) {
  setTone(note_, Tone::Caution);
  note_->setText(text);
}

void RecordDialog::setRunning(bool isRunning) {
  form_->setEnabled(!isRunning);
  record_->setEnabled(!isRunning);
  close_->setText(isRunning ? "Stop" : "Close");
}

}  // namespace warpline
