#include "app/cli/report_printing.h"
#include "app/files/export.h"
#include "timeline/analysis/comparison/comparison_tables.h"
#include "timeline/analysis/comparison/finding_changes.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

struct DiffOptions {
  explicit DiffOptions(Options& options) : printer("diff", options) {
    options.text("--fail-above", "PERCENT", limit,
                 "Exit with 1 if kernel time (per step, where both runs have steps) grew by more");
    options.text("--fail-step-above", "PERCENT", stepLimit,
                 "Exit with 1 if the step time (the whole run, without steps) grew by more");
    options.text("-o,--output", "OUT.html", report, "Also write a report on the two runs");
    options.flag("--force", overwrites, "Replace a report that is there");
  }

  ReportPrinter printer;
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
  if (limit && runs.growthPercent() > *limit) {
    fail(std::string(runs.haveSteps() ? "Kernel time per step: " : "Kernel time: ") +
             describeChange(runs.kernelTimeOf(runs.before), runs.kernelTimeOf(runs.after)) + ".",
         *limit);
  } else if (limit && !stepLimit && runs.stepGrowthPercent() > *limit) {
    err("warpline: warning: " + describeStepTime(runs) +
        " --fail-above judges kernel time alone; --fail-step-above would fail on this.\n");
  }
  if (stepLimit && runs.stepGrowthPercent() > *stepLimit) fail(describeStepTime(runs), *stepLimit);
  return status;
}

void writeReport(const DiffOptions& given, const Invocation& invocation, const Console& console) {
  if (!given.report->ends_with(".html") && !given.report->ends_with(".htm"))
    throw InputError("diff writes a report only as HTML.",
                     "Name a .html file, or use --format and redirect the output.");
  exportScope(invocation.request, *given.report, given.overwrites ? Existing::Replace : Existing::Refuse, Job(),
              {loadBookmarks(*invocation.request.traces, console)});
}

ExitStatus diff(const DiffOptions& given, const Invocation& invocation, const Console& console) {
  const std::optional<double> limit = limitOf("--fail-above", given.limit);
  const std::optional<double> stepLimit = limitOf("--fail-step-above", given.stepLimit);
  if (given.report) writeReport(given, invocation, console);
  const Comparison runs = compareRuns(invocation.request, Job());
  // A recording that failed must not pass for a run that got faster.
  if (limit && (runs.before.kernelTime.ns == 0 || runs.after.kernelTime.ns == 0))
    throw InputError("A run has no kernel time in the scope, so --fail-above cannot judge it.");
  if (stepLimit && (runs.stepTimeOf(runs.before) == 0 || runs.stepTimeOf(runs.after) == 0))
    throw InputError("A run has no work on a GPU in the scope, so --fail-step-above cannot judge it.");
  if ((limit || stepLimit) && !runs.mismatch.empty())
    throw InputError(runs.mismatch + " So a gate cannot compare like with like.",
                     "Say what a step is with --step or --steps, or compare the whole runs with --whole-trace.");
  given.printer.print(invocation.request, console.out);
  if (given.printer.format() == TableFormat::Text && given.printer.report().by != "idle") {
    console.out(runs.haveSteps() ? "\nIdle time per step\n" : "\n");
    printTable(*idleChangeTable(runs, Job()), TableFormat::Text, console.out);
  }
  if (given.printer.format() == TableFormat::Text && given.printer.report().by != "finding")
    console.out("\n" + describeFindingChanges(runs, Job()) + "\n");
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
