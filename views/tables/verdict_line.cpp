#include "views/tables/verdict_line.h"

#include <QPainter>

#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/tables/tabs.h"
#include "views/theme/theme.h"

namespace warpline {

VerdictLine::VerdictLine(Session& session) : session_(session) {
  setObjectName("verdict");
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  setFocusPolicy(Qt::TabFocus);
  setCursor(Qt::PointingHandCursor);
  setAttribute(Qt::WA_Hover);
  connect(this, &QAbstractButton::clicked, this, &VerdictLine::showDetails);
  connect(&session.diagnoser(), &Diagnoser::changed, this, [this] {
    setVisible(!session_.traces().isPreview());
    setAccessibleName(session_.diagnoser().headline());
    setToolTip(plainTip(session_.diagnoser().headline()));
    update();
  });
}

const Finding* VerdictLine::finding() const {
  const RunOverview* overview = session_.diagnoser().overview();
  return overview == nullptr || session_.traces().isComparison() ? nullptr : overview->diagnosis.headline();
}

void VerdictLine::showDetails() {
  if (hasOnlyMemorySnapshots(session_.traces())) {
    Q_EMIT session_.tabWanted(kSnapshotTab);
    return;
  }
  if (const Finding* first = finding()) showEvidence(session_, first->target);
  Q_EMIT session_.tabWanted(session_.traces().isComparison() ? kCompareTab : kFindingsTab);
}

void VerdictLine::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = currentTheme();
  QPainter painter(this);
  painter.fillRect(rect(), QColor(underMouse() || hasFocus() ? theme.selection : theme.panel));
  painter.fillRect(0, height() - 1, width(), 1, QColor(theme.border));
  if (finding() != nullptr) painter.fillRect(0, 0, 3, height() - 1, QColor(theme.caution));

  const bool isReady = session_.diagnoser().overview() != nullptr;
  const QString verdict = session_.diagnoser().headline().simplified();
  QRect box = rect().adjusted(12, 0, -12, -1);
  painter.setFont(uiFont());
  QString link = finding() != nullptr ? "Evidence ›" : "Details ›";
  // The gain comes last in a verdict, so a line that is cut short would lose it.
  if (finding() != nullptr && painter.fontMetrics().horizontalAdvance(verdict + link) + 12 > box.width()) {
    const GainText gain = gainTextOf(*finding());
    link.prepend(toQt("Saves " + gain.figure + ", " + gain.basis + " · "));
  }
  painter.setPen(QColor(theme.accent));
  if (isReady) painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter, link);
  box.setWidth(box.width() - painter.fontMetrics().horizontalAdvance(link) - 12);
  painter.setPen(QColor(isReady ? theme.text : theme.dimText));
  painter.drawText(box, Qt::AlignVCenter, painter.fontMetrics().elidedText(verdict, Qt::ElideRight, box.width()));
}

}  // namespace warpline
