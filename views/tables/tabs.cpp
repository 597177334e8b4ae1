#include "views/tables/tabs.h"

#include <QBoxLayout>

#include "timeline/analysis/reports.h"
#include "timeline/sql/sql_query.h"
#include "views/flame/flame_page.h"
#include "views/tables/bookmark_list.h"
#include "views/tables/compare_page.h"
#include "views/tables/findings_page.h"
#include "views/tables/group_chart.h"
#include "views/tables/rank_heat_map.h"
#include "views/tables/sql_editor.h"
#include "views/tables/step_chart.h"
#include "views/what_if/what_if_page.h"

namespace warpline {
namespace {

QWidget* makeReportPage(Session& session, const Report& report) {
  const ReportTab& tab = *report.tab;
  auto* page = new TablePage(session, {tab.title, tab.tabulate != nullptr ? tab.tabulate : report.tabulate, tab.preview,
                                       tab.sortKey, tab.whenEmpty, tab.groupings});
  if (tab.id == "steps") page->addCompanion(new StepChart(session, *page), Qt::LeftEdge);
  if (tab.id == kKernelsTab) page->addCompanion(new GroupChart(session, *page), Qt::RightEdge);
  if (tab.id == "ranks") page->addCompanion(new RankHeatMap(session, *page), Qt::RightEdge);
  if (tab.id == "host") {
    auto* flame = new FlamePage(session, true);
    page->addCompanion(flame, Qt::RightEdge);
    // The table and the graph share the width.
    auto* layout = static_cast<QBoxLayout*>(page->layout());
    layout->setStretch(0, 3);
    layout->setStretchFactor(flame, 2);
  }
  return page;
}

QWidget* makeSqlPage(Session& session) {
  auto* page = new TablePage(
      session, {"SQL", querySource(std::string(exampleQueries()[0].query)), nullptr, "", "The query gave no rows."});
  page->addCompanion(new SqlEditor(*page), Qt::TopEdge);
  return page;
}

TabInfo reportTab(const Report& report) {
  const ReportTab& tab = *report.tab;
  TabInfo info{.id = tab.id,
               .title = tab.title,
               .keys = tab.keys,
               .makePage = [&report](Session& session) { return makeReportPage(session, report); },
               .hasFilter = tab.hasFilter,
               .hasGroupBy = std::ranges::count(report.options, kGroupByOption, &ReportOption::name) > 0 ||
                             !tab.groupings.empty(),
               .groupings = tab.groupings};
  if (tab.isOffered != nullptr)
    info.isOffered = [&tab](const Session& session) { return tab.isOffered(session.traces()); };
  if (tab.id == "steps") info.isOffered = &Session::mayHaveSteps;
  return info;
}

template <typename Page>
QWidget* makePageOf(Session& session) {
  return new Page(session);
}

std::vector<TabInfo> listTabs() {
  const auto hasWork = [](const Session& session) { return hasEventsOn<RowKind::Stream>(session.traces()); };
  std::vector<TabInfo> tabs{
      {.id = kFindingsTab, .title = "Findings", .keys = "Ctrl+0", .makePage = makePageOf<FindingsPage>},
      {.id = kWhatIfTab,
       .title = "What if",
       .keys = "Ctrl+Shift+I",
       .makePage = makePageOf<WhatIfPage>,
       .isOffered = hasWork},
      {.id = kCompareTab,
       .title = "Compare",
       .makePage = makePageOf<ComparePage>,
       .isOffered = [](const Session& session) { return session.traces().isComparison(); },
       .hasFilter = true},
      {.id = "flame",
       .title = "Flame",
       .keys = "Ctrl+Shift+G",
       .makePage = makePageOf<FlamePage>,
       .isOffered = hasWork},
      {.id = "sql", .title = "SQL", .keys = "Ctrl+Shift+S", .makePage = makeSqlPage},
      {.id = "bookmarks", .title = "Bookmarks", .keys = "Ctrl+7", .makePage = makePageOf<BookmarkList>},
  };
  for (const Report& report : reports()) {
    if (report.tab) tabs.push_back(reportTab(report));
  }
  // What most users want most often comes first. A tab that is not listed comes last.
  constexpr auto kOrder = std::to_array<std::string_view>(
      {kCompareTab, kKernelsTab, kFindingsTab, kSnapshotTab, "ranks", "host", "memory", "api", "ranges", "steps",
       "lines", "launches", "idle", kPathTab, kWhatIfTab, "flame", "sql", "bookmarks"});
  std::ranges::stable_sort(tabs, {}, [&](const TabInfo& tab) { return std::ranges::find(kOrder, tab.id); });
  return tabs;
}

}  // namespace

const std::vector<TabInfo>& allTabs() {
  static const std::vector<TabInfo> kTabs = listTabs();
  return kTabs;
}

std::vector<ReportGrouping> offeredGroupings(std::span<const ReportGrouping> groupings, const TraceSet& traces) {
  std::vector<ReportGrouping> offered;
  std::ranges::copy_if(groupings, std::back_inserter(offered), [&](const ReportGrouping& grouping) {
    return grouping.isOffered == nullptr || grouping.isOffered(traces);
  });
  return offered;
}

}  // namespace warpline
