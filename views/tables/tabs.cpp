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

std::vector<TabInfo> listTabs() {
  std::vector<TabInfo> tabs{
      {kCompareTab, "Compare", "", [](Session& session) { return new ComparePage(session); },
       [](const TraceSet& traces) { return traces.isComparison(); }, true},
      {"summary", "Summary", "Ctrl+0", [](Session& session) { return new SummaryPage(session); }, nullptr, false, false,
       true},
  };
  for (const Report& report : reports()) {
    if (!report.tab) continue;
    tabs.push_back(
        {report.tab->id, report.tab->title, report.tab->keys,
         [&report](Session& session) { return makeReportPage(session, report); }, report.tab->isOffered,
         report.tab->hasFilter,
         std::ranges::count(report.options, kGroupByOption, &ReportOption::name) > 0 || !report.tab->groupings.empty(),
         report.tab->prefersSteps, report.tab->groupings});
    if (report.tab->id == "ranges")
      tabs.push_back({"flame", "Flame", "Ctrl+Shift+G", [](Session& session) { return new FlamePage(session); }});
    if (report.tab->id == "path")
      tabs.push_back({kWhatIfTab, "What if", "Ctrl+Shift+I", [](Session& session) { return new WhatIfPage(session); },
                      nullptr, false, false, true});
  }
  tabs.push_back({"sql", "SQL", "Ctrl+Shift+S", makeSqlPage});
  tabs.push_back({"bookmarks", "Bookmarks", "Ctrl+7", [](Session& session) { return new BookmarkList(session); }});
  // A tab that only some traces have is why the user opened those, so it comes first.
  std::stable_partition(tabs.begin(), tabs.end(), [](const TabInfo& tab) { return tab.isOffered != nullptr; });
  return tabs;
}

}  // namespace

const std::vector<TabInfo>& allTabs() {
  static const std::vector<TabInfo> kTabs = listTabs();
  return kTabs;
}

}  // namespace warpline
