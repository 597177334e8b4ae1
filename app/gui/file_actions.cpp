#include "app/gui/file_actions.h"

#include <QFileDialog>

#include "app/files/bookmarks_in_scope.h"
#include "app/files/export.h"
#include "app/gui/dialogs.h"
#include "app/gui/main_window.h"
#include "app/gui/screenshot.h"
#include "app/gui/trace_paths.h"
#include "timeline/analysis/comparison/run_alignment.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/text.h"
#include "views/common/qt_text.h"
#include "views/common/save_dialog.h"
#include "views/session/navigation.h"
#include "views/session/scoping.h"

namespace warpline {
namespace {

/// A name beside the trace, or in the current folder for a trace of another machine.
QString suggestedName(MainWindow& window, const QString& suffix) {
  const QFileInfo source(window.paths().value(0));
  return (isOnHost(source.filePath()) ? QDir() : source.dir()).filePath(source.baseName() + suffix);
}

/// `view` is given for a file that is shared.
void startExport(MainWindow& window, const QString& target, const std::optional<ViewState>& view = {}) {
  if (!window.session().hasTraces()) return;
  if (window.exporting().job() != nullptr)
    return Q_EMIT window.session().statusMessage("The last export is still being written.");
  Q_EMIT window.session().statusMessage("Exporting to " + target + "…");
  // Leaving out the warm-up is for judging a run. A copy of it must not lose those events.
  window.exporting().start(
      [request = widened(window.session().request()), bookmarks = window.session().bookmarks(), target,
       view](const Job& job) {
        Annotations annotations{.bookmarks = bookmarks};
        if (view) {
          ViewState shared = *view;
          shared.bookmarks = bookmarksInScope(request, bookmarks, job);
          annotations.view = toJson(*request.traces, shared, FilePaths::LeftOut);
        }
        exportScope(request, toPath(target), Existing::Replace, job, annotations);
        const std::vector<std::string> remarks =
            remarksOnExport(request, exportFormatOf(toPath(target)), annotations, job);
        return "Exported to " + target + ". " + toQt(joined(remarks, " "));
      },
      [&window](const QString& message) { Q_EMIT window.session().statusMessage(message); });
}

void savePicture(MainWindow& window, const QImage& picture, const QString& file) {
  try {
    checkTarget(toPath(file), pathsOf(window.session().traces()), Existing::Replace);
    savePng(picture, toPath(file));
    Q_EMIT window.session().statusMessage("Saved " + file);
  } catch (const std::runtime_error& error) {
    showMessage(window, toQt(error.what()));
  }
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
        state.selectedTime.reset();
        state.bookmarks = movedToClocks(std::move(state.bookmarks), session.traces(), *traces);
        session.open(std::move(traces), std::move(state));
        // Not to its row, which would scroll the GPUs out of sight.
        if (range) goToTarget(session, {.span = session.traces().spanOf(*range)}, Zoom::Fit);
      });
}

void askToShare(MainWindow& window) {
  askWhereToSave(window, "Share the scope, with its bookmarks and view", suggestedName(window, "-shared.sqlite"),
                 {{"Trace", "sqlite"}},
                 [&window](const QString& file) { startExport(window, file, window.session().viewState()); });
}

void askToExport(MainWindow& window) {
  std::vector<FileKind> kinds{{"HTML report", "html"},
                              {"SQLite database", "sqlite"},
                              {"Chrome JSON", "json"},
                              {"A new folder with a CSV file for each table", ""},
                              {"The timeline as a picture", "png"}};
  TablePage* table = window.tables().currentPage();
  if (table != nullptr && table->isVisible()) kinds.push_back({"The table in view", "csv"});
  // The picture is taken now, before the dialog takes the focus and the pointer.
  const auto save = [&window, table, picture = window.centralWidget()->grab().toImage()](const QString& file) {
    if (file.endsWith(".png", Qt::CaseInsensitive)) return savePicture(window, picture, file);
    if (file.endsWith(".csv", Qt::CaseInsensitive) && table != nullptr) return table->saveCsvTo(file);
    startExport(window, file);
  };
  askWhereToSave(window, "Export the scope", suggestedName(window, "-export"), kinds, save);
}

}  // namespace warpline
