#include "views/what_if/fix_list.h"

#include "timeline/analysis/summary/run_overview.h"
#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"

namespace warpline {

FixList::FixList(Session& session) : session_(session), task_(session.background()) {
  setObjectName("fixes");
  setTextFormat(Qt::RichText);
  setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
  setWordWrap(true);
  setAlignment(Qt::AlignTop);
  setMinimumWidth(1);
  connect(&session, &Session::requestChanged, this, &FixList::refresh);
  connect(&session, &Session::colorsChanged, this, &FixList::refresh);
  connect(
      this, &QLabel::linkActivated, this,
      [this](const QString& index) {
        if (index.toUInt() < fixes_.size()) session_.setChanges(fixes_[index.toUInt()]);
      },
      Qt::QueuedConnection);
}

void FixList::showEvent(QShowEvent* /*event*/) {
  if (isStale_) refresh();
}

void FixList::refresh() {
  fixes_.clear();
  setText("Working…");
  isStale_ = !isVisible() || !session_.hasTraces();
  if (isStale_) return task_.cancel();
  task_.start([request = session_.request()](const Job& job) { return overviewOf(request, job); },
              [this](const RunOverview& overview) {
                QString rows;
                for (const Finding& finding : overview.diagnosis.findings) {
                  if (finding.changes.empty()) continue;
                  rows += "<tr><td align=right style='padding:6px 12px 0 0'><b>" +
                          toQt(gainTextOf(finding).figure).toHtmlEscaped() + "</b></td><td style='padding-top:6px'>" +
                          toQt(finding.action + " " + finding.message).toHtmlEscaped() + " " +
                          linkMarkup(QString::number(fixes_.size()), "Try\u00A0it") + "</td></tr>";
                  fixes_.push_back(finding.changes);
                }
                setText(rows.isEmpty() ? "No finding has a fix that can be replayed."
                                       : "<b>Fixes, and the share of the time that a replay of each saves</b><table>" +
                                             rows + "</table>");
              });
}

}  // namespace warpline
