#include "app/gui/file_actions.h"

#include <QFileDialog>
#include <QMessageBox>

#include "app/files/export.h"
#include "app/gui/dialogs.h"
#include "app/gui/main_window.h"
#include "app/gui/screenshot.h"
#include "timeline/analysis/comparison/run_alignment.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/session/scoping.h"

namespace warpline {
namespace {

/// The dialog itself asks before a file is replaced.
QFileDialog* makeSaver(MainWindow& window, const QString& title, const QString& filters, const QString& ending) {
  const QFileInfo source(window.paths().value(0));
  auto* dialog = new QFileDialog(&window, title, source.dir().filePath(source.baseName() + "-export"), filters);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(ending);
  return dialog;
}

void startExport(MainWindow& window, const QString& target, const std::string& view = {}) {
  if (!window.session().hasTraces()) return;
  if (window.exporting().job() != nullptr)
    return Q_EMIT window.session().statusMessage("The last export is still being written.");
  Q_EMIT window.session().statusMessage("Exporting to " + target + "…");
  window.exporting().start(
      [request = window.session().request(), target,
       annotations = Annotations{window.session().bookmarks(), view}](const Job& job) {
        exportScope(request, toPath(target), Existing::Replace, job, annotations);
        return "Exported to " + target + ". " + toQt(leftOutOf(request, exportFormatOf(toPath(target)), job));
      },
      [&window](const QString& message) { Q_EMIT window.session().statusMessage(message); });
}

}  // namespace

void askToCompare(MainWindow& window) {
  QFileDialog* dialog = makeTraceChooser(window);
  dialog->setWindowTitle("Compare with the run after");
  QObject::connect(dialog, &QFileDialog::filesSelected, &window, &MainWindow::compareWith);
  dialog->open();
}

std::shared_ptr<const TraceSet> alignedForReading(const std::shared_ptr<const TraceSet>& runs, const Job& job) {
  try {
    return alignedAfterWarmUp({runs}, job);
  } catch (const InputError&) {
    return alignedAtStart(*runs);
  }
}

void alignRuns(MainWindow& window, AlignAt where) {
  const std::optional<EventRef> range = where == AlignAt::Range ? requireRange(window.session()) : std::nullopt;
  if (where == AlignAt::Range && !range) return;
  window.actionTask().start(
      [request = window.session().request(), where, range](const Job& job) {
        if (where == AlignAt::Steps) return alignedAfterWarmUp(request, job);
        return range ? alignedAtRange(*request.traces, *range, job) : alignedAtStart(*request.traces);
      },
      [&window, range](std::shared_ptr<const TraceSet> traces) {
        Session& session = window.session();
        ViewState state = session.viewState();
        state.view.reset();
        session.open(std::move(traces), std::move(state));
        // Not to its row, which would scroll the GPUs out of sight.
        if (range) goToTarget(session, {.span = session.traces().spanOf(*range)}, Zoom::Fit);
      });
}

void askToExport(MainWindow& window) {
  QFileDialog* dialog = makeSaver(window, "Export the scope",
                                  "HTML report (*.html);;SQLite database (*.sqlite);;Chrome JSON (*.json)", "html");
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                   [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.section('.', -1).chopped(1)); });
  QObject::connect(dialog, &QFileDialog::fileSelected, &window,
                   [&window](const QString& file) { startExport(window, file); });
  dialog->open();
}

void askToShare(MainWindow& window) {
  QFileDialog* dialog = makeSaver(window, "Share the scope, with its bookmarks and view", "Trace (*.sqlite)", "sqlite");
  dialog->selectFile(QFileInfo(window.paths().value(0)).baseName() + "-shared.sqlite");
  QObject::connect(dialog, &QFileDialog::fileSelected, &window, [&window](const QString& file) {
    const Session& session = window.session();
    ViewState state = session.viewState();
    if (session.selection()) state.selected = session.selection()->event;
    state.selectedTime = session.timeSelection();
    const TimeRange time = session.request().scope.time;
    std::erase_if(state.bookmarks,
                  [time](const Bookmark& one) { return one.span.end < time.start || one.span.start > time.end; });
    startExport(window, file.endsWith(".sqlite") ? file : file + ".sqlite",
                toJson(session.traces(), state, FilePaths::LeftOut));
  });
  dialog->open();
}

void askToExportCsv(MainWindow& window) {
  auto* dialog = new QFileDialog(&window, "Export the scope as CSV files into a folder",
                                 QFileInfo(window.paths().value(0)).path());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::Directory);
  QObject::connect(dialog, &QFileDialog::fileSelected, &window, [&window](const QString& folder) {
    if (QDir(folder).entryList({"*.csv"}).isEmpty()) return startExport(window, folder);
    auto* prompt = new QMessageBox(QMessageBox::Question, "Warpline",
                                   "The folder has CSV files. Replace those named like Warpline's tables?",
                                   QMessageBox::Yes | QMessageBox::Cancel, &window);
    prompt->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(prompt, &QDialog::finished, &window, [&window, folder](int answer) {
      if (answer == QMessageBox::Yes) startExport(window, folder);
    });
    prompt->open();
  });
  dialog->open();
}

void askToSavePicture(MainWindow& window) {
  // Taken now, before the dialog takes the focus and the pointer.
  const QImage picture = window.centralWidget()->grab().toImage();
  QFileDialog* dialog = makeSaver(window, "Save the view", "PNG picture (*.png)", "png");
  QObject::connect(dialog, &QFileDialog::fileSelected, &window, [&window, picture](const QString& file) {
    try {
      checkTarget(toPath(file), pathsOf(window.session().traces()), Existing::Replace);
      savePng(picture, toPath(file));
      Q_EMIT window.session().statusMessage("Saved " + file);
    } catch (const std::runtime_error& error) {
      showMessage(window, toQt(error.what()));
    }
  });
  dialog->open();
}

}  // namespace warpline
