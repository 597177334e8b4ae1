#include "timeline/analysis/comparison/finding_changes.h"

#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/comparison/comparison_tables.h"
#include "timeline/analysis/diagnosis/diagnosis.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

/// The largest finding of one rule in each run.
struct FindingChange {
  std::optional<Finding> before;
  std::optional<Finding> after;
  bool isRemoved = false;

  [[nodiscard]] const Finding& any() const { return before ? *before : after.value(); }
};

struct FindingChanges {
  /// Those of the run before come first, by their gain.
  std::vector<FindingChange> rules;
  std::string verdictAfter;
};

FindingChanges findingChangesOf(const Comparison& runs, const Job& job) {
  const auto diagnosisOf = [&](const Run& run) { return diagnose(runs.haveSteps() ? run.steady : run.request, job); };
  const Diagnosis before = diagnosisOf(runs.before);
  const Diagnosis after = diagnosisOf(runs.after);
  FindingChanges changes{.verdictAfter = after.verdict};
  const auto ruleOf = [&](const Finding& finding) -> FindingChange& {
    const auto found =
        std::ranges::find(changes.rules, finding.code, [](const FindingChange& rule) { return rule.any().code; });
    return found != changes.rules.end() ? *found : changes.rules.emplace_back();
  };
  for (const Finding& finding : before.findings) {
    if (FindingChange& rule = ruleOf(finding); !rule.before) rule.before = finding;
  }
  for (const Finding& finding : after.findings) {
    if (FindingChange& rule = ruleOf(finding); !rule.after) rule.after = finding;
  }
  for (FindingChange& rule : changes.rules) {
    // A finding's share may grow as the step shrinks, so it is its time that must have fallen.
    const double left = rule.after ? rule.after->percent * runs.stepTimeOf(runs.after) : 0;
    rule.isRemoved = rule.before && left < rule.before->percent * runs.stepTimeOf(runs.before) / 4;
  }
  return changes;
}

std::string describePrediction(const Finding& finding) {
  const std::string least = formatPercent(std::round(finding.leastPercent));
  const std::string most = formatPercent(std::round(finding.mostPercent));
  if (finding.isUpperBound) return "up to " + most;
  return least == most ? most : least + " to " + most;
}

std::string describe(const Comparison& runs, const FindingChanges& changes) {
  std::vector<const Finding*> removed;
  for (const FindingChange& rule : changes.rules) {
    if (rule.isRemoved && rule.any().percent >= kLeastVerdictPercent) removed.push_back(&rule.any());
  }
  std::string text;
  if (!removed.empty()) {
    const double growth = std::round(runs.stepGrowthPercent());
    text = fmt::format("The change removed the finding {}, which predicted a gain of {}; the measured {} is {}. ",
                       removed.front()->code, describePrediction(*removed.front()), growth > 0 ? "loss" : "gain",
                       formatPercent(std::abs(growth)));
  }
  std::vector<std::string> others;
  for (std::size_t i = 1; i < removed.size(); ++i) others.emplace_back(removed[i]->code);
  if (!others.empty()) text += "It also removed " + joined(others, ", ") + ". ";
  return text + "Now: " + changes.verdictAfter;
}

TablePtr findingChangeTable(const Comparison& runs, const Job& job) {
  FindingChanges changes = findingChangesOf(runs, job);
  const std::string note = describeStepTime(runs) + " " + describe(runs, changes);
  using enum ColumnType;
  using F = const FindingChange&;
  return makeTable<FindingChange>(
      {{{"code", "Finding", Text}, [](F f) { return std::string(f.any().code); }},
       {{"verdict", "Verdict", Text},
        [](F f) {
          if (f.isRemoved) return std::string("removed");
          return std::string(f.before ? "stays" : "new");
        }},
       {{"cost_percent_before", "Saved before", Percent},
        [](F f) { return f.before ? Value(f.before->percent) : Value(); }},
       {{"cost_percent_after", "Saves now", Percent}, [](F f) { return f.after ? Value(f.after->percent) : Value(); }},
       {{"fix", "Fix", Paragraph}, [](F f) { return (f.after && !f.isRemoved ? *f.after : f.any()).action; }}},
      std::move(changes.rules), note);
}

}  // namespace

std::string describeFindingChanges(const Comparison& runs, const Job& job) {
  return describe(runs, findingChangesOf(runs, job));
}

Report findingDiffReport() {
  return {.command = "diff",
          .by = "finding",
          .tabulate = [](const ReportRequest& request,
                         const Job& job) { return findingChangeTable(compareRuns(request, job), job); },
          .isComparison = true};
}

}  // namespace warpline
