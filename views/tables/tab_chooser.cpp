#include "views/tables/tab_chooser.h"

#include <QHBoxLayout>
#include <QMenu>

#include <algorithm>
#include <utility>

#include "timeline/analysis/summary/trace_info.h"
#include "timeline/store/output_target.h"
#include "views/common/qt_text.h"

namespace warpline {

TabChooser::TabChooser(Session& session) : session_(session), tabs_(new QTabBar), more_(new QToolButton) {
  tabs_->setObjectName("tabs");
  tabs_->setAccessibleName("Tables");
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);
  tabs_->setUsesScrollButtons(false);
  tabs_->setElideMode(Qt::ElideRight);
  for (const TabInfo& tab : allTabs()) tabs_->addTab(toQt(tab.title));
  more_->setObjectName("more-tabs");
  more_->setText("More ▾");
  more_->setMenu(new QMenu(this));
  more_->setPopupMode(QToolButton::InstantPopup);
  auto* line = new QHBoxLayout(this);
  line->setContentsMargins({});
  line->setSpacing(0);
  line->addWidget(tabs_);
  line->addWidget(more_);

  connect(tabs_, &QTabBar::currentChanged, this, [this](int index) { choose(allTabs().at(index).id); });
  connect(more_->menu(), &QMenu::aboutToShow, this, &TabChooser::fillMoreMenu);
  connect(&session, &Session::stepsFound, this, [this] { choose(allTabs()[current_].id); });
  connect(&session, &Session::tracesChanged, this, [this] {
    const std::size_t count = diagnosticTable(session_.traces())->rowCount();
    const auto diagnostics = std::ranges::find(allTabs(), kDiagnosticsTab, &TabInfo::id) - allTabs().begin();
    tabs_->setTabText(static_cast<int>(diagnostics),
                      count == 0 ? "Diagnostics" : QString("Diagnostics (%1)").arg(count));
    // Whoever reloads a file wants to see the same table again.
    if (std::exchange(files_, pathsOf(session_.traces())) == files_) return choose(allTabs()[current_].id);
    if (hasOnlyMemorySnapshots(session_.traces())) return choose(kSnapshotTab);
    choose(session_.traces().isComparison() ? kCompareTab : kKernelsTab);
  });
  choose(kKernelsTab);
}

void TabChooser::choose(std::string_view id) {
  constexpr std::size_t kTabsInRow = 7;
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < allTabs().size(); ++i) {
    if (allTabs()[i].isOfferedIn(session_)) shown.push_back(i);
  }
  const auto found = std::ranges::find(shown, id, [](std::size_t i) { return allTabs()[i].id; });
  const std::size_t wanted = found != shown.end() ? *found : shown.front();
  more_->setVisible(shown.size() > kTabsInRow);
  shown.resize(std::min(shown.size(), kTabsInRow));
  shown.back() = std::max(shown.back(), wanted);
  {
    const QSignalBlocker blocker(tabs_);
    for (std::size_t i = 0; i < allTabs().size(); ++i) {
      const bool isShown = std::ranges::count(shown, i) > 0;
      // Qt forgets a pending layout when a tab is given the state that it has.
      if (tabs_->isTabVisible(static_cast<int>(i)) != isShown) tabs_->setTabVisible(static_cast<int>(i), isShown);
    }
    tabs_->setCurrentIndex(static_cast<int>(wanted));
    tabs_->updateGeometry();
  }
  if (std::exchange(current_, wanted) != wanted) Q_EMIT chosen();
}

void TabChooser::fillMoreMenu() {
  more_->menu()->clear();
  for (int i = 0; i < tabs_->count(); ++i) {
    const TabInfo& tab = allTabs().at(i);
    if (tabs_->isTabVisible(i) || !tab.isOfferedIn(session_)) continue;
    connect(more_->menu()->addAction(tabs_->tabText(i) + "\t" + toQt(tab.keys)), &QAction::triggered, this,
            [this, &tab] { Q_EMIT session_.tabWanted(tab.id); });
  }
}

}  // namespace warpline
