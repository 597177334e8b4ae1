#include "app/files/html/html_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/files/html/html_page.h"
#include "app/files/html/svg_pictures.h"
#include "app/files/pictures/timeline_pictures.h"
#include "timeline/analysis/comparison/comparison_tables.h"
#include "timeline/analysis/comparison/finding_changes.h"
#include "timeline/analysis/reports.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/analysis/summary/trace_info.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/event_group.h"

namespace warpline {
namespace {

/// Without its folder, which is the user's own business.
std::string nameOfRun(const TraceSet& traces, Side side) {
  std::vector<std::string> names;
  for (const OpenTrace& open : traces.members()) {
    if (open.side == side) names.push_back(oneLine(Path(open.path).filename().string(), 80));
  }
  return names.at(0) + (names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
}

std::string scopeSentence(const TraceSet& traces, const Scope& scope) {
  std::vector<std::string> parts;
  if (scope.time.start != kAllTime.start) parts.push_back("from " + formatTime(scope.time.start));
  if (scope.time.end != kAllTime.end) parts.push_back("up to " + formatTime(scope.time.end));
  if (scope.rangeName) parts.push_back("every range “" + oneLine(*scope.rangeName, 80) + "”");
  if (scope.range) parts.push_back("one range “" + oneLine(traces.shortName(traces.nameOf(*scope.range)), 80) + "”");
  if (scope.group) parts.push_back(oneLine(scope.group->title, 80));
  for (const auto& [title, number] :
       {std::pair("GPU", scope.gpu), {"context", scope.context}, {"stream", scope.stream}}) {
    if (number) parts.push_back(fmt::format("{} {}", title, *number));
  }
  for (const RowRef row : scope.rows) parts.push_back(traces[row.trace].title(row.row));
  for (const RowRef row : scope.excludedRows) parts.push_back("without " + traces[row.trace].title(row.row));
  return parts.empty() ? "" : " Scope: " + joined(parts, ", ") + ".";
}

class HtmlReport {
 public:
  HtmlReport(const ReportRequest& request, const TextSink& sink, const Job& job)
      : request_(request), traces_(*request.traces), sink_(sink), job_(job), pictures_(traces_) {}

  void writeRun(std::span<const Bookmark> bookmarks) {
    sink_(htmlOpening(nameOfRun(traces_, Side::Before)));
    sink_(htmlElement("p", describeRun(request_) + scopeSentence(traces_, request_.scope), "dim"));
    const RunOverview overview = overviewOf(request_, job_);
    writeVerdict(overview);
    heading("h2", "What to fix first");
    writeFindings(overview.diagnosis);
    writeNotes(bookmarks);
    const ReportRequest judged = narrowed(request_, job_);
    heading("h2", "Timeline");
    writeTimeline(stretchToDraw(request_, job_), request_.scope);
    sink_(htmlLegend(pictures_.legend()));
    if (const StepsPtr steps = findSteps(request_, job_); !steps->all.empty()) {
      heading("h3", "The duration of each of the run's " + formatCount(std::ssize(steps->all), "step"));
      sink_(stepPicture(*steps));
    }
    heading("h2", "Tables");
    if (traces_.size() > 1) writeTable("Ranks", "ranks", judged);
    writeTable("Kernels", "stats_by_kernel", judged,
               {"short_name", "share_percent", "total_ns", "count", "median_ns", "registers", "shared_bytes",
                "occupancy_percent", "limited_by"});
    writeTable("Why kernels are slow, by their counters", "counters", judged,
               {"short_name", "total_ns", "bound", "causes", "compute_percent", "memory_percent",
                "achieved_occupancy_percent", "verdict"});
    writeTable("Source lines", "stats_by_line", judged);
    writeTable("Critical path", "path_by_name", judged);
    writeTable("Idle time by cause", "idle_by_cause", judged);
    writeTable("Ranges", "stats_by_range", judged,
               {"short_name", "name", "total_ns", "count", "median_ns", "kernels", "kernel_time_ns"});
    writeTable("CUDA calls", "stats_by_api", judged,
               {"short_name", "share_percent", "total_ns", "count", "median_ns", "max_ns"});
    writeTable("Copies and fills", "stats_by_memory", judged);
    writeTable("Diagnostics", *diagnosticTable(traces_));
  }

  void writeComparison(std::span<const Bookmark> bookmarks) {
    const Comparison runs = compareRuns(request_, job_);
    sink_(htmlOpening(nameOfRun(traces_, Side::Before) + " → " + nameOfRun(traces_, Side::After)));
    sink_(htmlElement("p", scopeSentence(traces_, runs.after.request.scope), "dim"));
    sink_(htmlElement("p", describeComparison(runs), "verdict"));
    sink_(htmlElement("p", describeFindingChanges(runs, job_)));
    writeNotes(bookmarks);
    const Duration longest =
        std::max(stretchToDraw(runs.before.request, job_).length(), stretchToDraw(runs.after.request, job_).length());
    heading("h2", "Both runs on one scale");
    for (const Run* run : {&runs.before, &runs.after}) {
      heading("h3", run == &runs.before ? "Before" : "After");
      const Time start = stretchToDraw(run->request, job_).start;
      writeTimeline({start, start + longest}, run->request.scope);
    }
    sink_(htmlLegend(pictures_.legend()));
    heading("h2", "What changed");
    writeTable("Kernels", *kernelChangeTable(runs));
    writeTable(runs.haveSteps() ? "Idle time per step" : "Idle time", *idleChangeTable(runs, job_));
    for (const Run* run : {&runs.before, &runs.after}) {
      const ReportRequest& one = run->request;
      const RunOverview overview = overviewOf(one, job_);
      heading("h2", run == &runs.before ? "The run before" : "The run after");
      sink_(htmlElement("p", describeRun(one), "dim"));
      writeVerdict(overview);
      heading("h3", "What to fix first");
      writeFindings(overview.diagnosis);
    }
    writeTable("Diagnostics", *diagnosticTable(traces_));
  }

 private:
  void heading(std::string_view tag, std::string_view text) { sink_("\n" + htmlElement(tag, text) + "\n"); }

  [[nodiscard]] std::string describeRun(const ReportRequest& run) const {
    std::vector<std::string> gpus;
    for (const OpenTrace& open : traces_.members()) {
      for (const Gpu& gpu : open.trace->gpus()) {
        const Row& row = open.trace->row(gpu.row);
        const std::string name = oneLine(open.trace->fullName(row.label), 60);
        if (open.side == run.scope.side.value_or(open.side) && row.work > 0 && !name.empty() &&
            std::ranges::count(gpus, name) == 0)
          gpus.push_back(name);
      }
    }
    return formatCount(totalsOf(run, job_).kernels, "kernel") + (gpus.empty() ? "" : " on " + joined(gpus, ", ")) + ".";
  }

  void writeTimeline(TimeRange time, const Scope& scope) {
    sink_(svgOf(pictures_.draw(time, scope, job_), "A stretch of the timeline"));
  }

  void writeVerdict(const RunOverview& overview) {
    const PathSplit& path = overview.diagnosis.path;
    sink_(htmlElement("p", overview.diagnosis.verdict, "verdict"));
    if (!overview.part.empty()) sink_(htmlElement("p", overview.part, "dim"));
    if (path.parts.empty()) return;
    heading("h3", path.title());
    sink_(pathPicture(path));
  }

  void writeFindings(const Diagnosis& diagnosis) {
    if (diagnosis.findings.empty()) sink_(htmlElement("p", kNoFindings, "dim"));
    for (const std::string& note : diagnosis.notes) sink_(htmlElement("p", note, "dim"));
    for (const Finding& finding : diagnosis.findings) {
      const GainText gain = gainTextOf(finding);
      sink_(fmt::format("<div class=\"finding\"><div class=\"gain\">{}{}</div><div>{}{}</div></div>\n",
                        htmlElement("b", gain.figure), escapedHtml(gain.basis),
                        htmlElement("div", trimmed(finding.action + " " + finding.message)),
                        htmlElement("div", finding.advice, "dim")));
    }
  }

  void writeNotes(std::span<const Bookmark> bookmarks) {
    constexpr std::size_t kMostPictures = 12;
    std::size_t written = 0;
    for (const Bookmark& bookmark : bookmarks) {
      if (written == 0) heading("h2", "Notes");
      heading("h3", formatDuration(bookmark.span.length()) + " at " + formatTime(bookmark.span.start));
      sink_(htmlElement("p", bookmark.note, "note"));
      if (++written <= kMostPictures && !bookmark.span.empty()) writeTimeline(bookmark.span, request_.scope);
    }
  }

  void writeTable(std::string_view title, const Table& table, std::initializer_list<std::string_view> keys = {}) {
    if (table.rowCount() == 0) return;
    heading("h3", title);
    sink_(htmlTable(table, keys));
  }

  /// Of the report with that name in SQL.
  void writeTable(std::string_view title, std::string_view name, const ReportRequest& run,
                  std::initializer_list<std::string_view> keys = {}) {
    for (const Report& report : reports()) {
      if (report.sqlName() == name) writeTable(title, *report.tabulate(run, job_), keys);
    }
  }

  const ReportRequest& request_;
  const TraceSet& traces_;
  const TextSink& sink_;
  const Job& job_;
  TimelinePictures pictures_;
};

}  // namespace

void writeHtmlReport(const ReportRequest& request, std::span<const Bookmark> bookmarks, const TextSink& sink,
                     const Job& job) {
  HtmlReport report(request, sink, job);
  request.traces->isComparison() ? report.writeComparison(bookmarks) : report.writeRun(bookmarks);
  sink(htmlElement("p",
                   "Written by Warpline. Times are measured. A gain that is marked as predicted comes from a replay of "
                   "the trace with that fix.",
                   "dim"));
  sink(kHtmlClosing);
}

}  // namespace warpline
