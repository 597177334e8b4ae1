#include "app/gui/status_line.h"

#include "app/gui/main_window.h"
#include "timeline/analysis/summary/trace_info.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"

namespace warpline {
namespace {

constexpr int kMessageMilliseconds = 6000;

QString summaryOf(const Session& session) {
  if (!session.hasTraces() || session.traces().isPreview()) return {};
  std::int64_t contexts = 0;
  std::int64_t warnings = 0;
  std::int64_t notes = 0;
  for (const TraceId id : session.traces().ids()) {
    contexts += std::ranges::count(session.traces()[id].rows(), RowKind::Context, &Row::kind);
    for (const Notice& notice : session.traces().noticesOf(id))
      ++(infoOf(notice.problem).severity == Severity::Warning ? warnings : notes);
  }
  const Totals totals = totalsOf({session.request().traces}, Job());
  const QString held = toQt(formatCount(totals.kernels, "kernel") + " · " + formatCount(contexts, "context") + " · ");
  if (warnings > 0) {
    return held + QString("<a href=diagnostics style='color:%1'>%2 about the file</a>")
                      .arg(QColor(currentTheme().caution).name(), toQt(formatCount(warnings, "warning")));
  }
  return held + "no problems in the file" +
         (notes > 0 ? " · " + linkMarkup("diagnostics", toQt(formatCount(notes, "note"))) : "");
}

}  // namespace

QStatusBar* makeStatusLine(MainWindow& window) {
  auto* bar = new QStatusBar;
  bar->setSizeGripEnabled(false);
  bar->setContentsMargins(8, 0, 8, 0);
  QLabel* summary = makeLinkLabel();
  summary->setObjectName("summary");
  summary->setFocusPolicy(Qt::NoFocus);
  setTone(summary, Tone::Dim);
  bar->addWidget(summary);

  Session& session = window.session();
  QObject::connect(&session, &Session::colorsChanged, summary,
                   [&session, summary] { summary->setText(summaryOf(session)); });
  QLabel* hidden = makeLinkLabel(linkMarkup("show", "Some rows are hidden"));
  hidden->setToolTip("Click, or press U, to show them");
  hidden->setFocusPolicy(Qt::NoFocus);
  bar->addPermanentWidget(hidden);
  QLabel* hint = makeLabel({}, Tone::Dim);
  bar->addPermanentWidget(hint);
  QObject::connect(&session, &Session::tracesChanged, hint, [&session, hint] {
    hint->setText(
        session.hasTraces() ? "Ctrl+wheel zooms · drag selects · F fits · ? shows all keys · F1 opens the manual" : "");
  });
  hidden->hide();
  TimelineRows& rows = session.rows();
  QObject::connect(&rows, &TimelineRows::changed, hidden,
                   [&rows, hidden] { hidden->setVisible(rows.choices().hidesRows()); });
  QObject::connect(hidden, &QLabel::linkActivated, &rows, &TimelineRows::showHidden);
  QObject::connect(&session, &Session::statusMessage, bar,
                   [bar](const QString& text) { bar->showMessage(text, kMessageMilliseconds); });
  QObject::connect(summary, &QLabel::linkActivated, &window, [&window] { window.showTable(kDiagnosticsTab); });
  return bar;
}

}  // namespace warpline
