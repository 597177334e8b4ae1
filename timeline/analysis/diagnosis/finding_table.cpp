#include "timeline/analysis/diagnosis/diagnosis.h"
#include "timeline/base/text.h"
#include "timeline/table/report.h"

namespace warpline {

TablePtr findingTable(const Diagnosis& diagnosis) {
  std::vector<std::string> notes = diagnosis.notes;
  if (diagnosis.findings.empty()) notes.insert(notes.begin(), diagnosis.verdict);
  using enum ColumnType;
  using F = const Finding&;
  return makeTable<Finding>(
      {
          {{"code", "Finding", Text}, [](F f) { return std::string(f.code); }},
          {{"cost_ns", "Saves", Duration}, [](F f) { return f.saving.ns; }},
          {{"cost_percent", "Of the scope's time", Share}, [](F f) { return f.percent; }},
          {{"message", "What", Paragraph}, [](F f) { return f.message; }},
          {{"advice", "Advice", Paragraph}, [](F f) { return std::string(f.advice); }},
          {{"event_id", "Event", Id, Shown::OnRequest},
           [](F f) { return f.target.event ? known(indexOf(f.target.event->event)) : Value(); }},
          {{"changes", "Priced by replaying", List, Shown::OnRequest}, [](F f) { return describeAll(f.changes); }},
          {{"source_file", "File", Text, Shown::OnRequest}, [](F f) { return textOr(f.sourceFile); }},
          {{"line", "Line", Id, Shown::OnRequest}, [](F f) { return f.line > 0 ? known(f.line) : Value(); }},
          {{"fix", "Fix", Paragraph, Shown::OnRequest}, [](F f) { return f.action; }},
          {{"bound", "Bound", Text, Shown::OnRequest},
           [](F f) { return std::string(kBoundKeys.at(indexOf(f.bound))); }},
          {{"subject", "Most of all", Name, Shown::OnRequest}, [](F f) { return textOr(f.evidence.subject); }},
          {{"evidence_count", "Events", Count, Shown::OnRequest}, [](F f) { return f.evidence.count; }},
          {{"evidence_ns", "Their time", Duration, Shown::OnRequest}, [](F f) { return f.evidence.time.ns; }},
          {{"least_percent", "At least", Percent, Shown::OnRequest},
           [](F f) { return f.isUpperBound ? Value() : Value(f.leastPercent); }},
          {{"most_percent", "At most", Percent, Shown::OnRequest}, [](F f) { return f.mostPercent; }},
      },
      diagnosis.findings, joined(notes, "\n"));
}

Report findingReport() {
  return {.command = "findings",
          .summary = "What to fix first",
          .tabulate = [](const ReportRequest& request, const Job& job) { return findingTable(diagnose(request, job)); },
          .isJudgment = true};
}

}  // namespace warpline
