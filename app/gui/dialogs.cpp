#include "app/gui/dialogs.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QColorDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QPushButton>
#include <QRegularExpression>
#include <QVBoxLayout>

#include "app/files/open_run.h"
#include "app/gui/main_window.h"
#include "app/gui/record_dialog.h"
#include "app/gui/trace_paths.h"
#include "importers/importers.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/occupancy/occupancy_calculator.h"
#include "views/session/navigation.h"

namespace warpline {
namespace {

/// "1.06 s", or "1.06 s to 1.1 s".
std::optional<TimeRange> parseTimes(const QString& text) {
  const QStringList parts = text.split(QRegularExpression(R"(\s*(to|\.\.|–|,)\s*|\s+-\s+)"));
  const std::optional<Duration> start = parseDuration(parts.front().toStdString());
  const std::optional<Duration> end = parseDuration(parts.back().toStdString());
  if (parts.size() > 2 || !start || !end) return std::nullopt;
  return TimeRange{{std::min(*start, *end).ns}, {std::max(*start, *end).ns}};
}

std::string selectedShortName(const Session& session) {
  const EventRef kernel = session.selectedKernel().value();
  const Trace& trace = session.traces()[kernel.trace];
  return std::string(trace.shortName(trace.nameOf(kernel.event)));
}

/// Takes the limits for files that have been chosen.
void askForLimits(MainWindow& window, const QStringList& files) {
  auto* fields = new QWidget;
  auto* form = new QFormLayout(fields);
  form->setContentsMargins({});
  const auto addInput = [form](const QString& title, const QString& hint) {
    auto* input = new QLineEdit;
    input->setPlaceholderText(hint);
    form->addRow(title, input);
    return input;
  };
  const std::array inputs{addInput("From", "the start, or such as 12.5 s"), addInput("To", "the end"),
                          addInput("Process id", "all")};
  auto* gpuThreads = new QCheckBox("Only threads that launch GPU work");
  QLabel* note = makeParagraph(
      "Times keep the whole trace's origin. The launch calls and ranges of the kernels that are kept are kept too.",
      Tone::Dim);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  QDialog* dialog = makeDialog(window, "load-options", "Open a part of " + QFileInfo(files.value(0)).fileName(),
                               {fields, gpuThreads, note, buttons});
  dialog->setMinimumWidth(460);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [&window, dialog, files, inputs, gpuThreads, note] {
    const auto text = [&inputs](std::size_t i) { return inputs.at(i)->text().toStdString(); };
    try {
      window.openPart(files, LoadOptions::parse(text(0), text(1), text(2), gpuThreads->isChecked()));
      dialog->accept();
    } catch (const InputError& error) {
      setTone(note, Tone::Caution);
      note->setText(toQt(error.what()));
    }
  });
  inputs[0]->setFocus();
  dialog->open();
}

}  // namespace

QFileDialog* makeTraceChooser(MainWindow& window) {
  const QStringList recent = window.preferences().recentFiles();
  auto* dialog =
      new QFileDialog(&window, "Open a trace",
                      recent.isEmpty() || isOnHost(recent.front()) ? QString() : QFileInfo(recent.front()).path(),
                      toQt("Traces (*" + joined(traceEndings(), " *") +
                           " *.csv *.db *.gz *.zst *.xz *.bz2 *.zip *.tar *.tgz);;All files (*)"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::ExistingFiles);
  return dialog;
}

void askForFolder(MainWindow& window) {
  QFileDialog* dialog = makeTraceChooser(window);
  dialog->setWindowTitle("Open all traces in a folder");
  dialog->setFileMode(QFileDialog::Directory);
  QObject::connect(dialog, &QFileDialog::filesSelected, &window, &MainWindow::openFiles);
  dialog->open();
}

void askForTraces(MainWindow& window) {
  QFileDialog* dialog = makeTraceChooser(window);
  QObject::connect(dialog, &QFileDialog::filesSelected, &window, &MainWindow::openFiles);
  dialog->open();
}

void askForPart(MainWindow& window) {
  QFileDialog* dialog = makeTraceChooser(window);
  QObject::connect(
      dialog, &QFileDialog::filesSelected, &window,
      [&window](const QStringList& files) { askForLimits(window, files); }, Qt::QueuedConnection);
  dialog->open();
}

void askForHostPath(MainWindow& window) {
  auto* input = new QLineEdit(window.preferences().value("host_path").toString());
  input->setAccessibleName("Host and path");
  input->setPlaceholderText("gpu1:runs/train.sqlite");
  QLabel* note = makeParagraph(
      "Give a trace or a folder of ranks as HOST:PATH. It is imported there, through your own ssh, and only a compact "
      "copy is fetched.",
      Tone::Dim);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  QDialog* dialog = makeDialog(window, "host-path", "Open a trace on another machine", {input, note, buttons});
  dialog->setMinimumWidth(460);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [&window, dialog, input, note] {
    const QString path = input->text().trimmed();
    if (!isOnHost(path)) return setTone(note, Tone::Caution);
    window.preferences().setValue("host_path", path);
    window.openFiles({path});
    dialog->accept();
  });
  input->setFocus();
  dialog->open();
}

void askToRecord(MainWindow& window) {
  auto* dialog = window.findChild<RecordDialog*>();
  if (dialog == nullptr) {
    dialog = new RecordDialog(window.preferences(), &window);
    QObject::connect(dialog, &RecordDialog::recorded, &window,
                     [&window](const QString& trace) { window.openFiles({trace}); });
  }
  dialog->show();
  dialog->activateWindow();
}

void askForNsys(MainWindow& window) {
  auto* dialog =
      new QFileDialog(&window, "Choose the nsys program, which converts the reports that Warpline cannot read",
                      window.preferences().nsys());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::ExistingFile);
  QObject::connect(dialog, &QFileDialog::fileSelected, &window,
                   [&window](const QString& file) { window.preferences().setNsys(file); });
  dialog->open();
}

void askForTime(MainWindow& window) {
  auto* input = new QLineEdit;
  input->setPlaceholderText("1.06 s      or      1060 ms to 1062 ms");
  input->setAccessibleName("Time");
  const TimeRange extent = window.session().traces().extent();
  const QString limits =
      toQt("The trace runs from " + formatTime(extent.start) + " to " + formatTime(extent.end) + ".");
  QLabel* note = makeParagraph(limits, Tone::Dim);
  QDialog* dialog = makeDialog(window, "go-to-time", "Go to a time", {input, note});
  dialog->setMinimumWidth(440);
  QObject::connect(
      input, &QLineEdit::returnPressed, dialog, [&session = window.session(), dialog, input, note, extent, limits] {
        const std::optional<TimeRange> times = parseTimes(input->text());
        if (!times || times->end < extent.start || times->start > extent.end) {
          setTone(note, Tone::Caution);
          return note->setText(times ? "That is outside the trace. " + limits
                                     : "Give a number and a unit: ns, us, ms or s. A bare number is nanoseconds.");
        }
        if (times->empty()) {
          session.camera().centerOn(times->start);
        } else {
          session.selectTime(TimeRange{std::max(times->start, extent.start), std::min(times->end, extent.end)});
          fitSelection(session);
        }
        dialog->accept();
      });
  dialog->open();
}

void askForKernelColor(MainWindow& window) {
  const Session& session = window.session();
  auto* dialog = new QColorDialog(QColor(session.colors().ofName(session.selectedKernel().value())), &window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(toQt("The color of " + oneLine(selectedShortName(session), 60)));
  QObject::connect(dialog, &QColorDialog::colorSelected, &window,
                   [&window, name = selectedShortName(session)](const QColor& color) {
                     ColorScheme scheme = window.session().colors().scheme();
                     scheme.by.clear();
                     scheme.chosen[name] = color.rgb();
                     window.setColorScheme(scheme);
                   });
  dialog->open();
}

void resetKernelColor(MainWindow& window) {
  ColorScheme scheme = window.session().colors().scheme();
  scheme.chosen.erase(selectedShortName(window.session()));
  window.setColorScheme(scheme);
}

bool hasChosenColor(MainWindow& window) {
  return window.session().selectedKernel() &&
         window.session().colors().scheme().chosen.contains(selectedShortName(window.session()));
}

void showCalculator(MainWindow& window) {
  auto* calculator = window.findChild<OccupancyCalculator*>();
  if (calculator == nullptr) calculator = new OccupancyCalculator(&window);
  calculator->setAttribute(Qt::WA_DeleteOnClose);
  const Session& session = window.session();
  if (const std::optional<Selection>& selection = session.selection()) {
    if (const std::optional<OccupancyInputs> inputs = occupancyInputsOf(session.request(), selection->event)) {
      calculator->load(*inputs, toQt(session.traces().shortName(session.traces().nameOf(selection->event))));
    }
  }
  calculator->show();
  calculator->activateWindow();
}

void showAbout(MainWindow& window) {
  showMessage(window,
              "Warpline " + QApplication::applicationVersion() +
                  "\nA timeline viewer for CUDA traces, under the Apache License 2.0. Built with Qt " QT_VERSION_STR
                  ".");
}

void showMessage(MainWindow& window, const QString& text) {
  QLabel* label = makeParagraph(QString(text).replace("\n", "\n\n"));
  label->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QPushButton* copyButton = buttons->addButton("Copy", QDialogButtonBox::ActionRole);
  copyButton->setObjectName("copy");
  QDialog* dialog = makeDialog(window, "message", "Warpline", {label, buttons});
  dialog->setMinimumWidth(620);
  QObject::connect(copyButton, &QPushButton::clicked, dialog, [text] { QApplication::clipboard()->setText(text); });
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  buttons->button(QDialogButtonBox::Close)->setDefault(true);
  buttons->button(QDialogButtonBox::Close)->setFocus();
  dialog->open();
}

QDialog* makeDialog(MainWindow& window, const QString& name, const QString& title,
                    std::initializer_list<QWidget*> widgets) {
  auto* dialog = new QDialog(&window);
  dialog->setObjectName(name);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(title);
  auto* layout = new QVBoxLayout(dialog);
  layout->setContentsMargins(18, 16, 18, 14);
  layout->setSpacing(12);
  for (QWidget* widget : widgets) layout->addWidget(widget);
  return dialog;
}

}  // namespace warpline
