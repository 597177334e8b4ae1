#include "timeline/analysis/summary/trace_info.h"

#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/analysis/summary/row_tables.h"
#include "timeline/analysis/summary/run_overview.h"
#include "timeline/base/text.h"
#include "timeline/model/totals_counter.h"
#include "timeline/table/launch_fit.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

Totals scopedTotals(const ScopedEvents& events, const Job& job) {
  const Trace& trace = events.trace();
  TotalsCounter counter(trace);
  events.forEach(RowKind::Stream, job, [&](RowId row, const Event& event) { counter.count(row, event); });
  // Busy time goes by when kernels ran, not by where they were launched.
  std::vector<Lane> lanes;
  for (const Lane lane : trace.storedLanes()) {
    if (events.admitsStream(lane.row())) lanes.push_back(lane);
  }
  for (const TimeRange window : events.windows()) {
    std::vector<LanePart> parts;
    parts.reserve(lanes.size());
    for (const Lane& lane : lanes) parts.push_back({lane, lane.touching(window)});
    mergeByStart(parts, [&](std::uint32_t part, const Event& event) {
      job.poll(indexOf(event.id));
      if (trace.kindOf(event.name) == EventKind::Kernel)
        counter.cover(lanes[part].row(), event.span().clippedTo(window));
    });
  }
  return counter.totals();
}

Value ifAllAgree(const TraceSet& traces, Value (*valueOf)(const Trace&)) {
  const Value first = valueOf(traces[TraceId{}]);
  const auto agrees = [&](TraceId id) { return exactText(valueOf(traces[id])) == exactText(first); };
  return std::ranges::all_of(traces.ids(), agrees) ? first : Value();
}

}  // namespace

Totals totalsOf(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  Totals totals;
  if (request.scope.isWhole()) {
    for (const TraceId id : traces.ids()) totals += traces[id].facts().totals;
  } else {
    for (const ScopedEvents& events : resolveScope(traces, request.scope, job)) totals += scopedTotals(events, job);
  }
  return totals;
}

TablePtr diagnosticTable(const TraceSet& traces) {
  struct Entry {
    const ProblemInfo* info;
    std::int64_t count;
    std::vector<std::string> examples;
  };
  std::vector<Entry> entries;
  for (const TraceId id : traces.ids()) {
    for (Notice& notice : traces.noticesOf(id))
      entries.push_back({&infoOf(notice.problem), notice.count, std::move(notice.examples)});
  }
  std::ranges::stable_sort(entries, std::greater<>(), [](const Entry& entry) { return entry.info->severity; });
  using enum ColumnType;
  using E = const Entry&;
  const char* note = entries.empty() ? "Nothing was repaired, left out or not understood." : "";
  return makeTable<Entry>(
      {
          {{"severity", "Severity", Text},
           [](E e) { return std::string(e.info->severity == Severity::Warning ? "warning" : "info"); },
           [](E e) { return e.info->severity == Severity::Warning ? Emphasis::Warning : Emphasis::Normal; }},
          {{"code", "Code", Text, Shown::OnRequest}, [](E e) { return std::string(e.info->code); }},
          {{"count", "Count", Count}, [](E e) { return e.count; }},
          {{"message", "Message", Text}, [](E e) { return std::string(e.info->message); }},
          {{"examples", "Examples", List}, [](E e) { return e.examples; }},
      },
      std::move(entries), note);
}

Document traceInfo(const ReportRequest& request, const Job& job) {
  const std::shared_ptr<const TraceSet> traces = request.traces;
  const TraceFacts facts = (*traces)[TraceId{}].facts();
  const auto count = [](std::int64_t Totals::*member) { return [=](const Totals& totals) { return totals.*member; }; };
  const auto events = [traces](const Totals& /*totals*/) {
    std::int64_t sum = 0;
    for (const TraceId id : traces->ids()) sum += static_cast<std::int64_t>((*traces)[id].eventCount());
    return sum;
  };
  constexpr std::size_t kTop = 5;
  const RunOverview summary = overviewOf(request, job);
  const GpuProfiles profiles = profileGpus(narrowed(request, job), job);
  const WallSplit split = wallOf(*profiles);
  Diagnosis diagnosis = summary.diagnosis;
  diagnosis.findings.resize(std::min(diagnosis.findings.size(), kTop));
  std::string lead = diagnosis.verdict;
  if (!summary.part.empty()) lead += "\n" + summary.part;
  if (narrowed(request, job).scope != request.scope) lead += " The counts and kernel times below leave nothing out.";
  const StepSource source = findSteps(request, job)->source;
  const auto wall = [whole = split](Duration WallSplit::*part) {
    return [=](const Totals&) { return (whole.*part).ns; };
  };
  using enum ColumnType;
  using T = const Totals&;
  const TablePtr fields = makeTable<Totals>(
      {
          {{"format", "Format", Text},
           [=](T) {
             // Programs count on a text here.
             const Value format = ifAllAgree(*traces, [](const Trace& t) { return textOr(t.format()); });
             return format == Value() ? Value(std::string("mixed")) : format;
           }},
          {{"host", "Host", Text},
           [=](T) { return ifAllAgree(*traces, [](const Trace& t) { return textOr(t.fullName(t.facts().host)); }); }},
          {{"rank", "Rank", Id},
           [=](T) { return ifAllAgree(*traces, [](const Trace& t) { return known(t.facts().rank); }); }},
          {{"wall_clock_origin_ns", "Time 0 since 1970", Id, Shown::OnRequest},
           [=](T) { return facts.hasWallClock != 0 ? Value(facts.wallClockOrigin) : Value(); }},
          {{"start_ns", "First event", Time}, [=](T) { return traces->extent().start.ns; }},
          {{"end_ns", "Last event", Time}, [=](T) { return traces->extent().end.ns; }},
          {{"events", "Events in the file", Count}, events},
          {{"kernels", "Kernels", Count}, count(&Totals::kernels)},
          {{"kernel_time_ns", "Kernel time", Duration}, [](T t) { return t.kernelTime.ns; }},
          {{"kernel_busy_ns", "GPU busy with kernels", Duration}, [](T t) { return t.kernelBusy.ns; }},
          {{"linked_kernels", "Kernels with a launch call", Count}, count(&Totals::linkedKernels)},
          {{"contexts_with_kernels", "Contexts with kernels", Count}, count(&Totals::contextsWithKernels)},
          {{"streams_with_kernels", "Streams with kernels", Count}, count(&Totals::streamsWithKernels)},
          {{"copies", "Copies", Count}, count(&Totals::copies)},
          {{"copy_bytes", "Bytes copied", Bytes}, count(&Totals::copyBytes)},
          {{"gpu_wall_ns", profiles->size() > 1 ? "First to last kernel, all GPUs added" : "From first to last kernel",
            Duration},
           [total = split.total()](T) { return total.ns; }},
          {{"compute_ns", "  Compute", Duration}, wall(&WallSplit::compute)},
          {{"exposed_communication_ns", "  Only communication", Duration}, wall(&WallSplit::communication)},
          {{"idle_ns", "  Idle", Duration}, [idle = split.withoutKernels()](T) { return idle.ns; }},
          {{"exposed_copy_ns", "    With a copy running", Duration}, wall(&WallSplit::copies)},
          {{"step_ns", "A step", Duration},
           [step = diagnosis.stepTime](T) { return step ? Value(step->mean.ns) : Value(); }},
          {{"predicted_step_ns", "A step after the first fix", Duration},
           [step = diagnosis.predictedStep](T) { return step ? Value(step->ns) : Value(); }},
          {{"steps_found_by", "Steps found by", Text},
           [key = diagnosis.stepTime ? kStepSourceKeys.at(indexOf(source)) : ""](T) { return textOr(key); }},
          {{"bound", "Bound by", Text, Shown::OnRequest},
           [bound = diagnosis.bound](T) { return std::string(kBoundKeys.at(indexOf(bound))); }},
          {{"verdict", "Verdict", Paragraph, Shown::OnRequest}, [text = diagnosis.verdict](T) { return text; }},
      },
      {totalsOf(request, job)}, joined(diagnosis.notes, "\n"));
  return {fields,
          {{"gpus", "GPUs", gpuTable(request)},
           {"top_kernels", "Top kernels",
            excerptOf(kernelTable(request, job), kTop,
                      {"short_name", "name", "share_percent", "total_ns", "count", "median_ns"})},
           {"findings", "Top findings", findingTable(diagnosis)},
           {"diagnostics", "Diagnostics", diagnosticTable(*traces)}},
          lead};
}

Report infoReport() {
  return {.command = "info",
          .summary = "The verdict, totals, GPUs, top kernels and findings, and diagnostics",
          .tabulate = [](const ReportRequest& request, const Job& job) { return traceInfo(request, job).fields; },
          .describe = traceInfo};
}

Report diagnosticReport() {
  return {.command = "diagnostics",
          .summary = "What was repaired, left out or not understood in a file",
          .tabulate = [](const ReportRequest& request, const Job& /*job*/) { return diagnosticTable(*request.traces); },
          .tab = ReportTab{.id = "diagnostics", .title = "Diagnostics", .keys = "Ctrl+6", .hasFilter = false}};
}

}  // namespace warpline
