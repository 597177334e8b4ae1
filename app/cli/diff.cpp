#include <map>

#include "app/cli/report_options.h"
#include "app/files/export.h"
#include "timeline/analysis/comparison/comparison_tables.h"
#include "timeline/analysis/comparison/group_changes.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

struct DiffOptions {
  explicit DiffOptions(Options& options) : format(options) {
    options.choice("--by", by, {"kernel", "idle", "operator", "module", "class"},
                   "What to list; a table for people also has the idle time");
    options.text("--fail-above", "PERCENT", limit,
                 "Exit with 1 if kernel time (per step, where both runs have steps) grew by more");
    options.text("--fail-step-above", "PERCENT", stepLimit,
                 "Exit with 1 if the median step (the whole run, without steps) grew by more");
    options.text("-o,--output", "OUT.html", report, "Also write a report on the two runs");
    options.flag("--force", overwrites, "Replace a report that is there");
  }

  FormatOption format;
  std::string by = "kernel";
  std::optional<std::string> limit;
  std::optional<std::string> stepLimit;
  std::optional<std::string> report;
  bool overwrites = false;
};

std::optional<double> limitOf(const std::string& flag, const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  const std::optional<std::int64_t> millionths =
      parseScaled(text->substr(0, text->size() - (text->ends_with('%') ? 1 : 0)), 6);
  if (!millionths) throw InputError(flag + ": '" + *text + "' is not a percentage.");
  return static_cast<double>(*millionths) / 1e6;
}

ExitStatus judge(const Comparison& runs, std::optional<double> limit, std::optional<double> stepLimit,
                 const TextSink& err) {
  ExitStatus status = ExitStatus::Done;
  const auto fail = [&](const std::string& what, double above) {
    err("warpline: " + what + " That is above the limit of " + formatNumber(above) + "%.\n");
    status = ExitStatus::ThresholdExceeded;
  };
  const auto warn = [&](const std::string& what) { err("warpline: warning: " + what + "\n"); };
  if (limit && runs.growthPercent() > *limit) {
    fail(std::string(runs.haveSteps() ? "Kernel time per step: " : "Kernel time: ") +
             describeChange(runs.kernelTimeOf(runs.before), runs.kernelTimeOf(runs.after)) + ".",
         *limit);
  } else if (limit && !stepLimit && runs.stepGrowthPercent() > *limit) {
    warn(describeStepTime(runs) + " --fail-above judges kernel time alone; --fail-step-above would fail on this.");
  }
  if (!stepLimit) return status;
  if ((runs.before.steps == 0) != (runs.after.steps == 0))
    warn("Only one of the runs has steps, so the whole runs are compared.");
  if (runs.stepGrowthPercent() > *stepLimit) {
    fail(describeStepTime(runs), *stepLimit);
  } else if (runs.haveSteps() && runs.before.period > 0 &&
             growthPercentOf(runs.before.period, runs.after.period) > *stepLimit) {
    warn("The steps have moved apart. From the start of one to that of the next: " +
         describeChange(runs.before.period, runs.after.period) + ".");
  }
  return status;
}

void writeReport(const DiffOptions& given, const Invocation& invocation, const Console& console) {
  if (!given.report->ends_with(".html") && !given.report->ends_with(".htm"))
    throw InputError("diff writes a report only as HTML.",
                     "Name a .html file, or use --format and redirect the output.");
  ReportRequest request = invocation.request;
  request.scope.followsWarmUp = invocation.skipsWarmUp;
  exportScope(request, *given.report, given.overwrites ? Existing::Replace : Existing::Refuse, Job(),
              {loadBookmarks(*request.traces, console)});
}

ExitStatus diff(const DiffOptions& given, const Invocation& invocation, const Console& console) {
  const std::optional<double> limit = limitOf("--fail-above", given.limit);
  const std::optional<double> stepLimit = limitOf("--fail-step-above", given.stepLimit);
  const TableFormat format = given.format.value();
  if (given.report) writeReport(given, invocation, console);
  const Comparison runs =
      compareRuns(invocation.request, invocation.skipsWarmUp ? WarmUp::LeftOut : WarmUp::Included, Job());
  // A recording that failed must not pass for a run that got faster.
  if (limit && (runs.before.kernelTime.ns == 0) != (runs.after.kernelTime.ns == 0))
    throw InputError("One of the runs has no kernel time in the scope, so --fail-above cannot judge it.");
  if (stepLimit && (runs.stepTimeOf(runs.before) == 0 || runs.stepTimeOf(runs.after) == 0))
    throw InputError("A run has no work on a GPU in the scope, so --fail-step-above cannot judge it.");
  if (format == TableFormat::Text) console.out(describeComparison(runs) + "\n\n");
  if (given.by == "kernel") printTable(*kernelChangeTable(runs), format, console.out);
  const std::map<std::string, GroupLevel> levels{
      {"operator", GroupLevel::Operator}, {"module", GroupLevel::Module}, {"class", GroupLevel::Class}};
  if (levels.contains(given.by)) printTable(*groupChangeTable(runs, levels.at(given.by), Job()), format, console.out);
  if (given.by != "idle" && format == TableFormat::Text) console.out("\n");
  if (format == TableFormat::Text && runs.haveSteps()) console.out("Idle time per step\n");
  if (given.by == "idle" || format == TableFormat::Text)
    printTable(*idleChangeTable(compareIdle(runs, Job())), format, console.out);
  return judge(runs, limit, stepLimit, console.err);
}

}  // namespace

Action declareDiff(Options& options) {
  const auto given = std::make_shared<DiffOptions>(options);
  return declareTraceCommand(options, Inputs::TwoRuns, [given](const Invocation& invocation, const Console& console) {
    return diff(*given, invocation, console);
  });
}

}  // namespace warpline
