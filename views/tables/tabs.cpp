#include "views/tables/tabs.h"

#include "timeline/analysis/reports.h"
#include "timeline/sql/sql_query.h"
#include "views/flame/flame_page.h"
#include "views/tables/bookmark_list.h"
#include "views/tables/compare_page.h"
#include "views/tables/group_chart.h"
#include "views/tables/rank_heat_map.h"
#include "views/tables/sql_editor.h"
#include "views/tables/step_chart.h"
#include "views/tables/summary_page.h"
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
               .group = tab.group,
               .howToGet = tab.howToGet,
               .hasFilter = tab.hasFilter,
               .hasGroupBy = std::ranges::count(report.options, kGroupByOption, &ReportOption::name) > 0 ||
                             !tab.groupings.empty(),
               .groupings = tab.groupings};
  if (tab.isOffered != nullptr)
    info.isOffered = [&tab](const Session& session) { return tab.isOffered(session.traces()); };
  if (tab.id == "steps") {
    info.isOffered = &Session::mayHaveSteps;
    info.howToGet =
        "Record at least three iterations, and put a range around each, or call step() of PyTorch's profiler.";
  }
  return info;
}

template <typename Page>
QWidget* makePageOf(Session& session) {
  return new Page(session);
}

std::vector<TabInfo> listTabs() {
  using enum TabGroup;
  std::vector<TabInfo> tabs{
      {.id = kSummaryTab, .title = "Summary", .keys = "Ctrl+0", .makePage = makePageOf<SummaryPage>},
      {.id = kWhatIfTab, .title = "What if", .keys = "Ctrl+Shift+I", .makePage = makePageOf<WhatIfPage>, .group = Gain},
      {.id = kCompareTab,
       .title = "Compare",
       .makePage = makePageOf<ComparePage>,
       .group = Gain,
       .isOffered = [](const Session& session) { return session.traces().isComparison(); },
       .howToGet = "Record the program again after a change, and choose File › Compare with.",
       .hasFilter = true},
      {"flame", "Flame", "Ctrl+Shift+G", makePageOf<FlamePage>, Code},
      {"sql", "SQL", "Ctrl+Shift+S", makeSqlPage, More},
      {"bookmarks", "Bookmarks", "Ctrl+7", makePageOf<BookmarkList>, More},
  };
  for (const Report& report : reports()) {
    if (report.tab) tabs.push_back(reportTab(report));
  }
  // These lead their group, and the others keep the order of the reports.
  constexpr auto kLeading = std::to_array<std::string_view>(
      {kSummaryTab, "ranks", kPathTab, "idle", "steps", kKernelsTab, kCountersTab, "lines"});
  std::ranges::stable_sort(tabs, {}, [&](const TabInfo& tab) {
    return std::pair(tab.group, std::ranges::find(kLeading, tab.id) - kLeading.begin());
  });
  return tabs;
}

}  // namespace

const std::vector<TabInfo>& allTabs() {
  static const std::vector<TabInfo> kTabs = listTabs();
  return kTabs;
}

}  // namespace warpline
