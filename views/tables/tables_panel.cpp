#include "views/tables/tables_panel.h"

#include <QEvent>
#include <QUrl>
#include <QVBoxLayout>

#include "timeline/analysis/steps/steps.h"
#include "timeline/analysis/summary/trace_info.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/event_group.h"
#include "timeline/table/field_catalog.h"
#include "timeline/table/report.h"
#include "views/common/field_menu.h"
#include "views/common/qt_text.h"
#include "views/tables/peaks_dialog.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

/// A key may hold any text, such as a slash, which settings would take for a group.
QString columnSetting(std::string_view tab, const QString& key) {
  return "columns/" + toQt(tab) + "/" + QString::fromLatin1(QUrl::toPercentEncoding(key));
}

/// Holds the tabs and the controls: side by side where both fit, and else the controls below.
class TabRow final : public QWidget {
 public:
  TabRow(QTabBar* tabs, QLayout* controls) : tabs_(tabs), layout_(new QBoxLayout(QBoxLayout::LeftToRight, this)) {
    layout_->setContentsMargins(4, 0, 6, 0);
    layout_->setSpacing(0);
    layout_->addWidget(tabs);
    layout_->addLayout(controls, 1);
  }

 protected:
  bool event(QEvent* event) override {
    constexpr int kRoomForControls = 330;
    if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest)
      layout_->setDirection(width() < tabs_->sizeHint().width() + kRoomForControls ? QBoxLayout::TopToBottom
                                                                                   : QBoxLayout::LeftToRight);
    return QWidget::event(event);
  }

 private:
  QTabBar* tabs_;
  QBoxLayout* layout_;
};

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
      if (scope.group) return oneLine(scope.group->title, 24);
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
      groupBy_(new QToolButton),
      scope_(new QToolButton),
      pages_(new QStackedWidget),
      findingStartUp_(session.background()) {
  for (const TabInfo& tab : allTabs()) {
    pages_->addWidget(tab.makePage(session));
    tabs_->addTab(toQt(tab.title));
  }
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
  groupBy_->setObjectName("group-by");
  scope_->setObjectName("scope");
  for (QToolButton* button : {groupBy_, scope_}) {
    button->setMenu(new QMenu(this));
    button->setPopupMode(QToolButton::InstantPopup);
  }

  auto* top = new QHBoxLayout;
  top->setSpacing(6);
  top->addStretch();
  top->addWidget(filter_, 1);
  top->addWidget(groupBy_);
  top->addWidget(scope_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  layout->addWidget(new TabRow(tabs_, top));
  layout->addWidget(pages_);

  const auto applyFilter = [this] {
    if (TablePage* page = currentPage()) page->setFilter(filter_->text());
  };
  connect(tabs_, &QTabBar::currentChanged, this, [this](int index) {
    filter_->clear();
    pages_->setCurrentIndex(index);
    showScope();
    filter_->setVisible(currentTab().hasFilter);
    showGroupBy();
  });
  connect(groupBy_->menu(), &QMenu::aboutToShow, this, &TablesPanel::fillGroupMenu);
  connect(filter_, &QLineEdit::textChanged, this, applyFilter);
  connect(&session, &Session::tracesChanged, this, [this] {
    filter_->clear();
    const TraceSet& traces = session_.traces();
    hasStartUp_ = false;
    findingStartUp_.start(
        [request = session_.request()](const Job& job) { return startUpOf(request, job).has_value(); },
        [this](bool isFound) {
          hasStartUp_ = isFound;
          showScope();
        });
    const int before = tabs_->currentIndex();
    for (const TabInfo& tab : allTabs())
      tabs_->setTabVisible(tabOf(tab.id), tab.isOffered == nullptr || tab.isOffered(traces));
    showGroupBy();
    tabs_->setCurrentIndex(tabs_->isTabVisible(before) ? before : tabOf(kKernelsTab));
    if (traces.isComparison()) tabs_->setCurrentIndex(tabOf(kCompareTab));
    const std::size_t count = diagnosticTable(session_.traces())->rowCount();
    tabs_->setTabText(tabOf(kDiagnosticsTab), count == 0 ? "Diagnostics" : QString("Diagnostics (%1)").arg(count));
  });
  connect(&session, &Session::requestChanged, this, &TablesPanel::showScope);
  connect(&session, &Session::colorsChanged, this, &TablesPanel::showScope);

  tabs_->setCurrentIndex(tabOf(kKernelsTab));
  showScope();
}

int TablesPanel::tabOf(std::string_view id) {
  return static_cast<int>(std::ranges::find(allTabs(), id, &TabInfo::id) - allTabs().begin());
}

const TabInfo& TablesPanel::currentTab() const {
  return allTabs().at(static_cast<std::size_t>(pages_->currentIndex()));
}

void TablesPanel::showGroupBy() {
  groupBy_->setVisible(currentTab().hasGroupBy);
  if (!currentTab().hasGroupBy) return;
  const std::string& key = currentPage()->groupBy();
  const std::span<const ReportGrouping> groupings = currentTab().groupings;
  const EventField* field = FieldCatalog::of(session_.traces()).find(key);
  std::string text = "Group by" + (field == nullptr ? "" : ": " + oneLine(field->info.title, 20));
  if (!groupings.empty() && !key.empty()) text = "By " + key;
  groupBy_->setText(plainMenuText(toQt(text + " ▾")));
}

void TablesPanel::fillGroupMenu() {
  const auto choose = [this](const std::string& key) {
    filter_->clear();
    currentPage()->setGroupBy(key);
    showGroupBy();
  };
  QMenu& menu = *groupBy_->menu();
  menu.clear();
  for (const ReportGrouping& grouping : currentTab().groupings) {
    QAction* action = menu.addAction(toQt(grouping.title));
    action->setCheckable(true);
    action->setChecked(grouping.key == currentPage()->groupBy());
    connect(action, &QAction::triggered, this, [choose, key = std::string(grouping.key)] { choose(key); });
  }
  if (currentTab().id == kKernelsTab) {
    menu.addSeparator();
    connect(menu.addAction("Give the GPU's peaks…"), &QAction::triggered, this,
            [this] { askForPeaks(session_, this); });
  }
  if (!currentTab().groupings.empty()) return;
  connect(menu.addAction("No groups"), &QAction::triggered, this, [choose] { choose({}); });
  menu.addSeparator();
  addKernelFields(menu, session_.traces(), currentPage()->groupBy(), choose);
}

void TablesPanel::showScope() {
  const std::optional<Side> side = session_.request().scope.side;
  const bool namesSide = side && currentTab().id != kCompareTab;
  // A row of one run is none of the other's, so a comparison takes all.
  const bool ignoresRows = side && !namesSide && session_.scopeMode() == ScopeMode::Rows;
  const bool leavesOutStartUp = currentTab().prefersSteps && !session_.isScopeChosen() && hasStartUp_;
  const std::string scope = leavesOutStartUp ? "without warm-up" : describeScope(session_);
  const std::string run = side == Side::Before ? "run before, " : "run after, ";
  scope_->setText(
      plainMenuText(toQt("Scope: " + (namesSide ? run : "") + (ignoresRows ? "whole trace" : scope) + " ▾")));
  const Theme& theme = currentTheme();
  scope_->setStyleSheet(
      "color: " +
      QColor(session_.scopeMode() == ScopeMode::WholeTrace && !leavesOutStartUp ? theme.dimText : theme.accent).name());
}

void TablesPanel::showTab(std::string_view id) {
  tabs_->setCurrentIndex(tabOf(id));
  pages_->currentWidget()->setFocus();
}

void TablesPanel::saveColumns(QSettings& settings) const {
  settings.remove("columns");
  for (const TabInfo& tab : allTabs()) {
    const auto* page = qobject_cast<const TablePage*>(pages_->widget(tabOf(tab.id)));
    const QVariantMap choices = page == nullptr ? QVariantMap() : page->columnChoices();
    for (auto choice = choices.begin(); choice != choices.end(); ++choice)
      settings.setValue(columnSetting(tab.id, choice.key()), choice.value());
  }
}

void TablesPanel::restoreColumns(const QSettings& settings) {
  for (const TabInfo& tab : allTabs()) {
    const QString prefix = columnSetting(tab.id, {});
    QVariantMap choices;
    for (const QString& key : settings.allKeys()) {
      // Older settings have the tab's title, which differs from its id in case alone.
      if (key.startsWith(prefix, Qt::CaseInsensitive))
        choices[QUrl::fromPercentEncoding(key.mid(prefix.size()).toUtf8())] = settings.value(key).toBool();
    }
    if (auto* page = qobject_cast<TablePage*>(pages_->widget(tabOf(tab.id)))) page->setColumnChoices(choices);
  }
}

}  // namespace warpline
