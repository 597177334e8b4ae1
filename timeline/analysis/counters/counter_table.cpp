#include "timeline/analysis/counters/counter_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/counter_fields.h"
#include "timeline/table/launch_fields.h"

namespace warpline {
namespace {

struct CounterRow : JudgedKernel {
  std::string shortName;
  std::string name;
  const Launch* launch = nullptr;
  /// Of the launches that were only traced.
  std::int64_t count = 0;
  Duration time;
  RowTarget target;
};

/// Counters that stand for no kernel belong to every scope but one that leaves something out.
std::vector<CounterRow> counterRows(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  const MeasuredKernels& measured = MeasuredKernels::of(traces);
  std::map<const MeasuredKernel*, CounterRow> found;
  for (const ScopedEvents& events :
       measured.all().empty() ? std::vector<ScopedEvents>() : resolveScope(traces, request.scope, job)) {
    const Trace& trace = events.trace();
    std::map<const MeasuredKernel*, Duration> longest;
    events.forEachInShard(RowKind::Stream, {}, job, [&](const Event& kernel) {
      const MeasuredKernel* own =
          trace.kindOf(kernel.name) == EventKind::Kernel ? measured.find(events.id(), kernel.detail) : nullptr;
      if (own == nullptr) return;
      CounterRow& row = found[own];
      if (row.count++ == 0)
        row = {judge(*own, trace, trace.launchOf(kernel), request.assumedGpu),
               std::string(traces.shortName(traces.shared(events.id(), kernel.name))),
               std::string(trace.fullName(kernel.name)), &trace.launchOf(kernel), 1};
      row.time = addSaturating(row.time, kernel.duration);
      if (kernel.duration < longest[own]) return;
      longest[own] = kernel.duration;
      row.target = {EventRef{events.id(), kernel.id}, true, true};
    });
  }
  Scope unsided = request.scope;
  unsided.side.reset();
  std::vector<CounterRow> rows;
  for (const MeasuredKernel& one : measured.all()) {
    if (const auto row = found.find(&one); row != found.end()) {
      rows.push_back(std::move(row->second));
    } else if (unsided.isWhole() && request.scope.side.value_or(traces.side(one.trace)) == traces.side(one.trace)) {
      rows.push_back({judge(one, *one.source, *one.launch, request.assumedGpu),
                      std::string(one.source->shortName(one.launch->name)),
                      std::string(one.source->fullName(one.launch->name)),
                      one.launch,
                      0,
                      {},
                      {one.example}});
    }
  }
  std::ranges::stable_sort(rows, std::greater<>(), [](const CounterRow& row) {
    return std::pair(row.time, row.counters().nanoseconds.value_or(0) * static_cast<double>(row.measured->launches));
  });
  return rows;
}

std::string describeCounters(const ReportRequest& request, const std::vector<CounterRow>& rows) {
  if (!hasCounters(*request.traces)) return "The trace has no counters. " + std::string(kHowToMeasure);
  if (rows.empty()) return "No kernel of the scope has counters.";
  const auto unattached = std::ranges::count_if(rows, [](const CounterRow& row) { return !row.target.event; });
  if (unattached == 0) return {};
  return fmt::format(
      "Of the kernels in the CSV, {} no kernel of the trace by name and configuration, or more than one.",
      unattached == 1 ? "1 matches" : formatCount(unattached) + " match");
}

}  // namespace

bool hasCounters(const TraceSet& traces) { return !MeasuredKernels::of(traces).all().empty(); }

TablePtr counterTable(const ReportRequest& request, const Job& job) {
  using enum ColumnType;
  using R = const CounterRow&;
  std::vector<Field<CounterRow>> fields{
      {{"short_name", "Kernel", Name}, [](R r) { return r.shortName; }},
      {{"name", "Full name", Name, Shown::OnRequest}, [](R r) { return r.name; }},
      {{"total_ns", "Total", Duration, Shown::Everywhere, "Of its launches that were only traced"},
       [](R r) { return r.count > 0 ? Value(r.time.ns) : Value(); }},
  };
  for (const Field<JudgedKernel>& column : counterColumns())
    fields.push_back({column.info, column.value, column.emphasis});
  fields.insert(fields.end(),
                {
                    {{"occupancy_percent", "Theoretical", Percent, Shown::Everywhere, "Theoretical occupancy of an SM"},
                     [](R r) { return valueOr(r.shape.theoreticalOccupancy); }},
                    {{"measured_ns", "Measured", Duration, Shown::Everywhere,
                      "The duration of a launch, as the counters have it"},
                     [](R r) { return valueOr(r.counters().nanoseconds); }},
                    {{"count", "Count", Count, Shown::OnRequest, "Its launches that were only traced"},
                     [](R r) { return r.count; }},
                    {{"measured_launches", "Measured launches", Count, Shown::OnRequest},
                     [](R r) { return r.measured->launches; }},
                    {{"best_factor", "Could take", Number, Shown::OnRequest,
                      "An estimate of the least that fixing its first cause could multiply its time by"},
                     [](R r) { return r.verdict.reasons.empty() ? Value() : valueOr(r.verdict.reasons[0].factor); }},
                    {{"rank", "Rank", Id, Shown::OnRequest},
                     [traces = request.traces](R r) { return known((*traces)[r.measured->trace].facts().rank); }},
                });
  for (const Field<Launch>& field : shapeFields())
    fields.push_back({field.info, [value = field.value](R r) { return value(*r.launch); }});
  fields.push_back({{"verdict", "Verdict", Paragraph}, [](R r) { return r.verdict.text; }});
  std::vector<CounterRow> rows = counterRows(request, job);
  std::string note = describeCounters(request, rows);
  return makeTable(std::move(fields), std::move(rows), std::move(note));
}

Report counterReport() {
  return {.command = "counters",
          .summary = "Why each measured kernel is slow, by its hardware counters",
          .tabulate = counterTable};
}

}  // namespace warpline
