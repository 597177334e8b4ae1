#include "views/tables/tab_chooser.h"

#include <algorithm>
#include <utility>

#include "timeline/analysis/summary/trace_info.h"
#include "views/common/qt_text.h"
#include "views/session/session.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {

TabChooser::TabChooser(Session& session, QObject* parent)
    : QObject(parent),
      session_(session),
      groups_(new QTabBar),
      tabs_(new QTabBar),
      missing_(makeLinkLabel()),
      howTo_(makeLinkLabel()) {
  groups_->setObjectName("questions");
  groups_->setAccessibleName("Questions");
  tabs_->setObjectName("tabs");
  tabs_->setAccessibleName("Tables");
  for (QTabBar* bar : {groups_, tabs_}) {
    bar->setDrawBase(false);
    bar->setExpanding(false);
    bar->setUsesScrollButtons(false);
    bar->setElideMode(Qt::ElideRight);
  }
  for (const std::string_view title : kTabGroupTitles) groups_->addTab(toQt(title));
  for (const TabInfo& tab : allTabs()) tabs_->addTab(toQt(tab.title));
  missing_->setObjectName("missing-tabs");
  missing_->setFont(uiFont(-1));
  missing_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  setTone(missing_, Tone::Dim);
  howTo_->setObjectName("how-to-record");
  howTo_->setWordWrap(true);
  howTo_->setMinimumWidth(1);
  howTo_->setContentsMargins(12, 2, 12, 4);
  howTo_->hide();
  connect(groups_, &QTabBar::currentChanged, this, [this](int index) { showGroup(static_cast<TabGroup>(index)); });
  connect(tabs_, &QTabBar::currentChanged, this, [this](int index) { choose(allTabs().at(index).id); });
  connect(missing_, &QLabel::linkActivated, this, [this] { howTo_->setVisible(howTo_->isHidden()); });
  connect(&session, &Session::stepsFound, this, [this] { choose(allTabs()[current_].id); });
  connect(&session, &Session::tracesChanged, this, [this] {
    const std::size_t count = diagnosticTable(session_.traces())->rowCount();
    const auto diagnostics = std::ranges::find(allTabs(), kDiagnosticsTab, &TabInfo::id) - allTabs().begin();
    tabs_->setTabText(static_cast<int>(diagnostics),
                      count == 0 ? "Diagnostics" : QString("Diagnostics (%1)").arg(count));
    // Whoever reloads a file wants to see the same table again.
    if (std::exchange(files_, pathsOf(session_.traces())) == files_) return choose(allTabs()[current_].id);
    choose(session_.traces().isComparison() ? kCompareTab : kSummaryTab);
  });
  showGroup(TabGroup::Limits);
}

void TabChooser::choose(std::string_view id) {
  const TabGroup group = std::ranges::find(allTabs(), id, &TabInfo::id)->group;
  last_.at(indexOf(group)) = id;
  showGroup(group);
}

void TabChooser::showGroup(TabGroup group) {
  std::optional<std::size_t> wanted;
  {
    const std::array blockers{QSignalBlocker(groups_), QSignalBlocker(tabs_)};
    for (std::size_t i = 0; i < allTabs().size(); ++i) {
      const TabInfo& tab = allTabs()[i];
      const bool isShown = tab.group == group && tab.isOfferedIn(session_);
      // Qt forgets a pending layout when a tab is given the state that it has.
      if (tabs_->isTabVisible(static_cast<int>(i)) != isShown) tabs_->setTabVisible(static_cast<int>(i), isShown);
      if (isShown && (!wanted || tab.id == last_.at(indexOf(group)))) wanted = i;
    }
    groups_->setCurrentIndex(static_cast<int>(group));
    tabs_->setCurrentIndex(static_cast<int>(wanted.value()));
    tabs_->updateGeometry();
  }
  showMissing(group);
  if (std::exchange(current_, *wanted) != *wanted) Q_EMIT chosen();
}

void TabChooser::showMissing(TabGroup group) {
  QStringList titles;
  QStringList lines;
  for (const TabInfo& tab : allTabs()) {
    if (tab.group != group || tab.isOfferedIn(session_)) continue;
    titles << toQt(tab.title);
    lines << "<b>" + titles.back() + ".</b> " + toQt(tab.howToGet).toHtmlEscaped();
  }
  missing_->setText(
      titles.isEmpty() ? "" : "Not in this trace: " + titles.join(", ") + ". " + linkMarkup("how", "How to record"));
  missing_->setFocusPolicy(titles.isEmpty() ? Qt::NoFocus : Qt::TabFocus);
  if (howTo_->text() != lines.join("<br>")) howTo_->hide();
  howTo_->setText(lines.join("<br>"));
}

}  // namespace warpline
