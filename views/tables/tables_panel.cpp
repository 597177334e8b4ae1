#include "views/tables/tables_panel.h"

#include <QVBoxLayout>

#include "timeline/analysis/idle/idle_table.h"
#include "timeline/analysis/launches/launch_table.h"
#include "timeline/analysis/ranks/rank_table.h"
#include "timeline/analysis/statistics/call_stats.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/statistics/memory_stats.h"
#include "timeline/analysis/statistics/range_stats.h"
#include "timeline/analysis/steps/step_table.h"
#include "timeline/analysis/summary/trace_info.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/sql/sql_query.h"
#include "views/common/qt_text.h"
#include "views/tables/bookmark_list.h"
#include "views/tables/compare_page.h"
#include "views/tables/sql_editor.h"
#include "views/tables/step_chart.h"
#include "views/tables/summary_page.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

TablePtr diagnostics(const ReportRequest& request, const Job& /*job*/) { return diagnosticTable(*request.traces); }

std::vector<QWidget*> makePages(Session& session) {
  const auto page = [&session](PageInfo info) { return new TablePage(session, std::move(info)); };
  TablePage* steps = page({"Steps", stepTable, nullptr, "",
                           "No step repeats here. Mark each with an NVTX range, or with PyTorch's record_function."});
  steps->addCompanion(new StepChart(session, *steps), Qt::LeftEdge);
  TablePage* ranks = page({"Ranks", rankTable, nullptr, "", ""});
  QLabel* verdict = makeParagraph();
  verdict->setObjectName("rank-verdict");
  verdict->setContentsMargins(8, 4, 8, 4);
  ranks->addCompanion(verdict, Qt::TopEdge);
  QObject::connect(ranks, &TablePage::tableShown, verdict, [verdict](const TablePtr& table) {
    verdict->setText(table ? toQt(describeRanks(*table)) : QString());
  });
  TablePage* sql =
      page({"SQL", querySource(std::string(exampleQueries()[0].query)), nullptr, "", "The query gave no rows."});
  sql->addCompanion(new SqlEditor(*sql), Qt::TopEdge);
  return {
      new ComparePage(session),
      ranks,
      new SummaryPage(session),
      page({"Kernels", kernelTree, kernelTable, "total_ns",
            "The trace has no kernels. The Diagnostics tab says why that may be."}),
      page({"Launches", launchTable, nullptr, "", "The trace has no kernels."}),
      page({"API", apiTable, nullptr, "total_ns", "No CUDA calls were recorded."}),
      page({"Memory", memoryTable, nullptr, "total_ns", "The trace has no copies or fills."}),
      page({"Ranges", rangeTree, nullptr, "total_ns",
            "The trace has no ranges. Mark them with NVTX, or with PyTorch's record_function."}),
      page({"Idle", idleTree, nullptr, "", "No GPU was idle between two kernels."}),
      steps,
      sql,
      page({"Diagnostics", diagnostics, nullptr, "", "Nothing was repaired, left out or not understood."}),
      new BookmarkList(session),
  };
}

std::string describeScope(const Session& session) {
  const Scope& scope = session.request().scope;
  const TraceSet& traces = session.traces();
  switch (session.scopeMode()) {
    case ScopeMode::WholeTrace:
      return "whole trace";
    case ScopeMode::Visible:
      return "visible " + formatDuration(scope.time.length());
    case ScopeMode::Selection:
      return scope.time.empty() ? "drag over the timeline" : "selected " + formatDuration(scope.time.length());
    case ScopeMode::Range:
      if (!scope.range) return "every " + oneLine(scope.rangeName.value_or(""), 24);
      return oneLine(traces.shortName(traces.nameOf(*scope.range)), 24) + " at " +
             formatDuration(static_cast<double>(traces.spanOf(*scope.range).start.ns));
    case ScopeMode::WithoutWarmUp:
      return "without warm-up";
    case ScopeMode::Rows:
      break;
  }
  return scope.rows.size() == 1 ? oneLine(traces[scope.rows[0].trace].title(scope.rows[0].row), 28)
                                : formatCount(std::ssize(scope.rows), "row");
}

}  // namespace

TablesPanel::TablesPanel(Session& session)
    : session_(session),
      tabs_(new QTabBar),
      filter_(new QLineEdit),
      scope_(new QToolButton),
      pages_(new QStackedWidget) {
  for (QWidget* page : makePages(session)) pages_->addWidget(page);
  for (int i = 0; i < pages_->count(); ++i) tabs_->addTab(pages_->widget(i)->objectName());
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);
  tabs_->setUsesScrollButtons(false);
  tabs_->setElideMode(Qt::ElideRight);
  tabs_->setAccessibleName("Tables");
  filter_->setObjectName("table-filter");
  filter_->setAccessibleName("Filter the table");
  filter_->setPlaceholderText("Filter");
  filter_->setClearButtonEnabled(true);
  // In a narrow window it gives way before the tabs do.
  filter_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  filter_->setMinimumWidth(56);
  filter_->setMaximumWidth(130);
  scope_->setObjectName("scope");
  scope_->setMenu(new QMenu(this));
  scope_->setPopupMode(QToolButton::InstantPopup);

  auto* top = new QHBoxLayout;
  top->setContentsMargins(4, 0, 6, 0);
  top->addWidget(tabs_);
  top->addStretch();
  top->addWidget(filter_, 1);
  top->addWidget(scope_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  layout->addLayout(top);
  layout->addWidget(pages_);

  const auto applyFilter = [this] {
    if (TablePage* page = currentPage()) page->setFilter(filter_->text());
  };
  connect(tabs_, &QTabBar::currentChanged, this, [this](int index) {
    filter_->clear();
    pages_->setCurrentIndex(index);
    showScope();
    filter_->setVisible(!QStringList{"Summary", "Steps", "Ranks", "SQL", "Diagnostics", "Bookmarks"}.contains(
        pages_->currentWidget()->objectName()));
  });
  connect(filter_, &QLineEdit::textChanged, this, applyFilter);
  connect(&session, &Session::tracesChanged, this, [this] {
    filter_->clear();
    const TraceSet& traces = session_.traces();
    const int before = tabs_->currentIndex();
    tabs_->setTabVisible(tabOf("Compare"), traces.isComparison());
    tabs_->setTabVisible(tabOf("Ranks"), traces.size() > 1 && !traces.isComparison());
    tabs_->setCurrentIndex(tabs_->isTabVisible(before) ? before : tabOf("Kernels"));
    if (traces.isComparison()) tabs_->setCurrentIndex(tabOf("Compare"));
    const std::size_t count = diagnosticTable(session_.traces())->rowCount();
    tabs_->setTabText(tabOf("Diagnostics"), count == 0 ? "Diagnostics" : QString("Diagnostics (%1)").arg(count));
  });
  connect(&session, &Session::requestChanged, this, &TablesPanel::showScope);
  connect(&session, &Session::colorsChanged, this, &TablesPanel::showScope);
  tabs_->setCurrentIndex(tabOf("Kernels"));
  showScope();
}

int TablesPanel::tabOf(const QString& title) const {
  return pages_->indexOf(pages_->findChild<QWidget*>(title, Qt::FindDirectChildrenOnly));
}

void TablesPanel::showScope() {
  const std::optional<Side> side = session_.request().scope.side;
  const bool namesSide = side && pages_->currentWidget()->objectName() != "Compare";
  // A row of one run is none of the other's, so a comparison takes all.
  const bool ignoresRows = side && !namesSide && session_.scopeMode() == ScopeMode::Rows;
  const std::string run = side == Side::Before ? "run before, " : "run after, ";
  scope_->setText(plainMenuText(
      toQt("Scope: " + (namesSide ? run : "") + (ignoresRows ? "whole trace" : describeScope(session_)) + " ▾")));
  const Theme& theme = currentTheme();
  scope_->setStyleSheet("color: " +
                        QColor(session_.scopeMode() == ScopeMode::WholeTrace ? theme.dimText : theme.accent).name());
}

void TablesPanel::showTab(const QString& title) {
  if (!title.isEmpty()) tabs_->setCurrentIndex(tabOf(title));
  pages_->currentWidget()->setFocus();
}

void TablesPanel::saveColumns(QSettings& settings) const {
  for (const TablePage* page : findChildren<TablePage*>()) {
    const QVariantMap choices = page->columnChoices();
    for (auto choice = choices.begin(); choice != choices.end(); ++choice)
      settings.setValue("columns/" + page->objectName() + "/" + choice.key(), choice.value());
  }
}

void TablesPanel::restoreColumns(const QSettings& settings) {
  for (TablePage* page : findChildren<TablePage*>()) {
    const QString prefix = "columns/" + page->objectName() + "/";
    QVariantMap choices;
    for (const QString& key : settings.allKeys()) {
      if (key.startsWith(prefix)) choices[key.mid(prefix.size())] = settings.value(key).toBool();
    }
    page->setColumnChoices(choices);
  }
}

}  // namespace warpline
