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

#include <utility>

#include "app/files/recordings.h"
#include "app/recorder/output_name.h"
#include "app/recorder/recorder_library.h"
#include "app/remote/messages.h"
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

QString localFolder(const Preferences& preferences) {
  // A program that the desktop has started may stand in a folder that is not the user's.
  return preferences.value("record/folder", QFileInfo(".").isWritable() ? QDir::currentPath() : QDir::homePath())
      .toString();
}

QString withHomeSpelledOut(QString path) { return path.replace(QRegularExpression("^~(?=/|$)"), QDir::homePath()); }

}  // namespace

RecordDialog::RecordDialog(Preferences& preferences, QWidget* parent)
    : QDialog(parent),
      preferences_(preferences),
      form_(new QWidget),
      command_(makeInput("command", preferences.value("record/command").toString(), "python train.py --steps 20")),
      host_(makeInput("host", preferences.value("record/host").toString(),
                      kIsWindows ? "A Linux machine, as ssh names it" : "This machine, or another as ssh names it")),
      folder_(makeInput("folder", {}, {})),
      browse_(new QPushButton("Choose…")),
      environment_(new QPlainTextEdit),
      output_(makeInput("output", {}, {})),
      counters_(new QComboBox),
      measuredKernels_(makeInput("counters-kernel", preferences.value("record/counters_kernel").toString(),
                                 "Only kernels that match this pattern")),
      stacks_(new QCheckBox("The stack of every launch, and not of a sample")),
      wholeGraphs_(new QCheckBox("Graphs as a whole, which costs less")),
      log_(new QPlainTextEdit),
      note_(makeParagraph({}, Tone::Dim)) {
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

  browse_->setAutoDefault(false);
  auto* place = new QHBoxLayout;
  place->addWidget(folder_);
  place->addWidget(browse_);
  auto* fields = new QFormLayout(form_);
  fields->setContentsMargins({});
  fields->addRow("Command", command_);
  fields->addRow("Host", host_);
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
  showPlace();

  process_.setProcessChannelMode(QProcess::MergedChannels);
  connect(host_, &QLineEdit::textChanged, this, &RecordDialog::showPlace);
  connect(browse_, &QPushButton::clicked, this, [this] {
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
  if (process_.state() != QProcess::NotRunning) stop();
  process_.waitForFinished(kLongestStopMilliseconds);
}

void RecordDialog::reject() {
  if (process_.state() == QProcess::NotRunning) return QDialog::reject();
  wasStopped_ = true;
  note_->setText("Stopping… A second Stop kills the program.");
  stop();
}

void RecordDialog::stop() {
  if (isRemote_ == true) {
    process_.write("\n");
  } else {
    process_.terminate();
  }
}

void RecordDialog::showPlace() {
  const bool isRemote = !host_->text().trimmed().isEmpty();
  if (std::exchange(isRemote_, isRemote) == isRemote) return;
  folder_->setText(isRemote ? preferences_.value("record/host_folder").toString() : localFolder(preferences_));
  folder_->setPlaceholderText(isRemote ? "The home folder there" : "");
  browse_->setEnabled(!isRemote);
  output_->setPlaceholderText("A name with the date and time, in " +
                              (isRemote ? QDir::toNativeSeparators(localFolder(preferences_)) : "that folder"));
  setTone(note_, Tone::Dim);
  note_->setText(
      isRemote ? "The command runs in a login shell of the host. The trace and your source files are then brought here."
               : "The command runs in a shell. Its child processes land in the same trace.");
  record_->setEnabled(isRemote || !kIsWindows);
  try {
    if (!isRemote) static_cast<void>(recorderLibrary());
  } catch (const InputError& error) {
    showError(toQt(error.what()));
  }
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
  const QString host = host_->text().trimmed();
  const QDir folder(withHomeSpelledOut((host.isEmpty() ? folder_->text() : localFolder(preferences_)).trimmed()));
  if (command_->text().trimmed().isEmpty()) return showError("Give the command that runs your program.");
  if (!folder.exists()) return showError("There is no folder " + folder.path() + ".");
  QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
  // Python would hold its output back, since it goes to no terminal.
  variables.insert("PYTHONUNBUFFERED", "1");
  QStringList flags = takeOptions();
  for (const QString& line : environment_->toPlainText().split('\n')) {
    if (line.trimmed().isEmpty()) continue;
    if (line.trimmed().indexOf('=') < 1) return showError("“" + line + "” is not of the form NAME=value.");
    const QString name = line.section('=', 0, 0).trimmed();
    // A host's variable has another name here, or one such as PATH would act on ssh.
    variables.insert(host.isEmpty() ? name : kHostVariablePrefix + name, line.section('=', 1));
    if (!host.isEmpty()) flags << "--env=" + name;
  }
  const QString dated = QDateTime::currentDateTime().toString("'run-'yyyyMMdd-HHmmss'.sqlite'");
  trace_ = folder.absoluteFilePath(output_->text().trimmed().isEmpty() ? dated
                                                                       : withHomeSpelledOut(output_->text().trimmed()));
  if (QFileInfo::exists(trace_)) return showError(trace_ + " exists. Choose another name.");
  preferences_.setValue("record/command", command_->text());
  preferences_.setValue("record/host", host);
  preferences_.setValue(host.isEmpty() ? "record/folder" : "record/host_folder", folder_->text());
  if (!host.isEmpty())
    flags << "--on=" + host + (folder_->text().trimmed().isEmpty() ? "" : ":" + folder_->text().trimmed())
          << "--stop-on-input";

  log_->clear();
  wasStopped_ = false;
  setRunning(true);
  setTone(note_, Tone::Dim);
  note_->setText(host.isEmpty() ? "Recording to " + trace_ : "Recording on " + host + ", for " + trace_);
  process_.setWorkingDirectory(folder.path());
  process_.setProcessEnvironment(variables);
  // A login shell finds the programs that the user finds on the host.
  process_.start(
      fromPath(programFolder() / "warpline"),
      QStringList{"record", "-o", toQt(asOutputPattern(trace_.toStdString()))} + flags +
          QStringList{"--", host.isEmpty() ? "/bin/sh" : "bash", host.isEmpty() ? "-c" : "-lc", command_->text()});
  if (host.isEmpty()) process_.closeWriteChannel();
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
