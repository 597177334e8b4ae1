#include "views/tables/tables_panel.h"

#include <QEvent>
#include <QUrl>
#include <QVBoxLayout>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/event_group.h"
#include "timeline/query/operator_names.h"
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

QVariantMap storedColumns(const QSettings& settings, std::string_view tab) {
  const QString prefix = columnSetting(tab, {});
  QVariantMap choices;
  for (const QString& key : settings.allKeys()) {
    // Older settings have the tab's title, which differs from its id in case alone.
    if (key.startsWith(prefix, Qt::CaseInsensitive))
      choices[QUrl::fromPercentEncoding(key.mid(prefix.size()).toUtf8())] = settings.value(key).toBool();
  }
  return choices;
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
      if (scope.group) return oneLine(scope.group->title, 24);
      if (!scope.range) return "every " + oneLine(scope.rangeName.value_or(""), 24);
      return oneLine(traces.shortName(traces.nameOf(*scope.range)), 24) + " at " +
             formatDuration(static_cast<double>(traces.spanOf(*scope.range).start.ns));
    case ScopeMode::SteadySteps:
      return scope.time == kAllTime ? "whole trace" : "steady steps";
    case ScopeMode::Rows:
      break;
  }
  return scope.rows.size() == 1 ? oneLine(traces[scope.rows[0].trace].title(scope.rows[0].row), 28)
                                : formatCount(std::ssize(scope.rows), "row");
}

}  // namespace

TablesPanel::TablesPanel(Session& session)
    : session_(session),
      header_(new QWidget(this)),
      tabs_(new TabChooser(session)),
      filter_(new QLineEdit),
      groupBy_(new QToolButton),
      scope_(new QToolButton),
      pages_(new QStackedWidget) {
  for (const TabInfo& tab : allTabs()) pages_->addWidget(tab.makePage(session));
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

  auto* top = new QHBoxLayout(header_);
  top->setSpacing(6);
  top->setContentsMargins({});
  top->addWidget(tabs_);
  top->addStretch(1);
  top->addWidget(filter_, 2);
  top->addWidget(groupBy_);
  top->addWidget(scope_);
  for (QWidget* widget : std::initializer_list<QWidget*>{tabs_, groupBy_, scope_}) widget->setCursor(Qt::ArrowCursor);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(pages_);

  const auto applyFilter = [this] {
    if (TablePage* page = currentPage()) page->setFilter(filter_->text());
  };
  const auto showCurrent = [this] {
    filter_->clear();
    pages_->setCurrentIndex(static_cast<int>(tabs_->current()));
    showScope();
    filter_->setVisible(currentTab().hasFilter);
    showGroupBy();
    Q_EMIT tabChanged();
  };
  connect(tabs_, &TabChooser::chosen, this, showCurrent);
  connect(groupBy_->menu(), &QMenu::aboutToShow, this, &TablesPanel::fillGroupMenu);
  connect(filter_, &QLineEdit::textChanged, this, applyFilter);
  connect(&session, &Session::tracesChanged, this, [this] {
    filter_->clear();
    showGroupBy();
  });
  connect(&session, &Session::requestChanged, this, &TablesPanel::showScope);
  connect(&session, &Session::colorsChanged, this, &TablesPanel::showScope);

  showCurrent();
}

int TablesPanel::tabOf(std::string_view id) {
  return static_cast<int>(std::ranges::find(allTabs(), id, &TabInfo::id) - allTabs().begin());
}

const TabInfo& TablesPanel::currentTab() const {
  return allTabs().at(static_cast<std::size_t>(pages_->currentIndex()));
}

void TablesPanel::showGroupBy() {
  const bool hasChoice =
      currentTab().hasGroupBy && offeredGroupings(currentTab().groupings, session_.traces()).size() != 1;
  groupBy_->setVisible(hasChoice);
  if (!hasChoice) return;
  const std::string& key = currentPage()->groupBy();
  const std::span<const ReportGrouping> groupings = currentTab().groupings;
  const EventField* field = FieldCatalog::of(session_.traces()).find(key);
  std::string text = "Group by" + (field == nullptr ? "" : ": " + oneLine(field->info.title, 20));
  if (!groupings.empty() && !key.empty()) text = "By " + key;
  groupBy_->setText(plainMenuText(toQt(text + " ▾")));
}

void TablesPanel::setGroupBy(const std::string& key) {
  filter_->clear();
  currentPage()->setGroupBy(key);
  showGroupBy();
}

void TablesPanel::fillGroupMenu() {
  const auto choose = [this](const std::string& key) { setGroupBy(key); };
  QMenu& menu = *groupBy_->menu();
  menu.clear();
  for (const ReportGrouping& grouping : offeredGroupings(currentTab().groupings, session_.traces())) {
    QAction* action = menu.addAction(toQt(grouping.title));
    action->setCheckable(true);
    action->setChecked(grouping.key == currentPage()->groupBy());
    connect(action, &QAction::triggered, this, [choose, key = std::string(grouping.key)] { choose(key); });
  }
  if (currentTab().id == kKernelsTab && hasOperators(session_.traces())) {
    menu.addSeparator();
    connect(menu.addAction("Give the GPU's peaks…"), &QAction::triggered, this,
            [this] { askForPeaks(session_, this); });
  }
  if (!currentTab().groupings.empty()) return;
  connect(menu.addAction("No groups"), &QAction::triggered, this, [choose] { choose({}); });
  menu.addSeparator();
  addKernelFields(menu, session_.request(), currentPage()->groupBy(), choose);
}

void TablesPanel::showScope() {
  const std::optional<Side> side = session_.request().scope.side;
  const bool namesSide = side && currentTab().id != kCompareTab;
  // A row of one run is none of the other's, so a comparison takes all.
  const bool ignoresRows = side && !namesSide && session_.scopeMode() == ScopeMode::Rows;
  std::string scope = describeScope(session_);
  const bool isDefault =
      session_.scopeMode() == ScopeMode::WholeTrace || session_.scopeMode() == ScopeMode::SteadySteps;
  const std::vector<RowRef>& excluded = session_.request().scope.excludedRows;
  if (!excluded.empty() && currentTab().id != kCompareTab)
    scope +=
        ", less " + (excluded.size() == 1 ? oneLine(session_.traces()[excluded[0].trace].title(excluded[0].row), 20)
                                          : formatCount(std::ssize(excluded), "row"));
  const std::string run = side == Side::Before ? "run before, " : "run after, ";
  scope_->setText(
      plainMenuText(toQt("Scope: " + (namesSide ? run : "") + (ignoresRows ? "whole trace" : scope) + " ▾")));
  const Theme& theme = currentTheme();
  scope_->setStyleSheet("color: " + QColor(isDefault && session_.request().scope.time == kAllTime && excluded.empty()
                                               ? theme.dimText
                                               : theme.accent)
                                        .name());
}

void TablesPanel::showTab(std::string_view id) {
  tabs_->choose(id);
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
    // Older settings have the table of counters as a tab of its own.
    QVariantMap choices = tab.id == kKernelsTab ? storedColumns(settings, "counters") : QVariantMap();
    choices.insert(storedColumns(settings, tab.id));
    if (auto* page = qobject_cast<TablePage*>(pages_->widget(tabOf(tab.id)))) page->setColumnChoices(choices);
  }
}

}  // namespace warpline
