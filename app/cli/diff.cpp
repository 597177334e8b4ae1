#include "app/cli/report_options.h"
#include "timeline/analysis/comparison/comparison_tables.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

struct DiffOptions {
  explicit DiffOptions(Options& options) : format(options) {
    options.choice("--by", by, {"kernel", "idle"}, "What to list; a table for people has both");
    options.text("--fail-above", "PERCENT", limit,
                 "Exit with 1 if kernel time (per step, where both runs have steps) grew by more");
  }

  FormatOption format;
  std::string by = "kernel";
  std::optional<std::string> limit;
};

std::optional<double> limitOf(const DiffOptions& given) {
  if (!given.limit) return std::nullopt;
  const std::optional<std::int64_t> millionths =
      parseScaled(given.limit->substr(0, given.limit->size() - (given.limit->ends_with('%') ? 1 : 0)), 6);
  if (!millionths) throw InputError("--fail-above: '" + *given.limit + "' is not a percentage.");
  return static_cast<double>(*millionths) / 1e6;
}

ExitStatus diff(const DiffOptions& given, const Invocation& invocation, const Console& console) {
  const std::optional<double> limit = limitOf(given);
  const TableFormat format = given.format.value();
  const Comparison runs =
      compareRuns(invocation.request, invocation.skipsWarmUp ? WarmUp::LeftOut : WarmUp::Included, Job());
  // A recording that failed must not pass for a run that got faster.
  if (limit && (runs.before.kernelTime.ns == 0) != (runs.after.kernelTime.ns == 0))
    throw InputError("One of the runs has no kernel time in the scope, so --fail-above cannot judge it.");
  if (format == TableFormat::Text) console.out(describeComparison(runs) + "\n\n");
  if (given.by == "kernel") printTable(*kernelChangeTable(runs), format, console.out);
  if (given.by == "kernel" && format == TableFormat::Text) console.out("\n");
  if (format == TableFormat::Text && runs.haveSteps()) console.out("Idle time per step\n");
  if (given.by == "idle" || format == TableFormat::Text)
    printTable(*idleChangeTable(compareIdle(runs, Job())), format, console.out);
  if (!limit || runs.growthPercent() <= *limit) return ExitStatus::Done;
  console.err("warpline: " + describeComparison(runs) + " That is above the limit of " + formatNumber(*limit) + "%.\n");
  return ExitStatus::ThresholdExceeded;
}

}  // namespace

Action declareDiff(Options& options) {
  const auto given = std::make_shared<DiffOptions>(options);
  return declareTraceCommand(options, Inputs::TwoRuns, [given](const Invocation& invocation, const Console& console) {
    return diff(*given, invocation, console);
  });
}

}  // namespace warpline
