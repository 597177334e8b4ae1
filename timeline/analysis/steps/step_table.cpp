#include "timeline/analysis/steps/step_table.h"

#include <fmt/format.h>

#include <iterator>
#include <set>

#include "timeline/analysis/gaps/gap_explainer.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/analysis/steps/step_work.h"
#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

constexpr std::size_t kMostExplained = 200;

/// The time of each kernel and each idle cause in a step, on the GPUs that it uses.
std::map<std::string, Duration> partsOf(const Trace& trace, StepWork& work, const Step& step, const Job& job) {
  std::map<NameId, Duration> kernels;
  std::set<GpuId> gpus;
  work.forEach(step, [&](const Event& kernel) {
    kernels[kernel.name] += kernel.duration;
    gpus.insert(trace.kindOf(kernel.name) == EventKind::Kernel ? trace.launchOf(kernel).gpu
                                                               : trace.row(trace.rowOf(kernel.id)).gpu);
  });
  IdleSplit idle;
  GapExplainer explainer(trace);
  const auto addGap = [&](const Gap& gap) {
    for (const IdlePiece& piece : explainer.explain(gap, gap.span.clippedTo(step.span)))
      idle[piece.cause] += piece.span.length();
  };
  std::map<std::string, Duration> parts;
  for (const GpuId gpu : gpus) {
    const GpuWork onGpu(trace, trace.gpus()[indexOf(gpu)].row);
    onGpu.sweep(step.span, job, addGap, [](const Event& /*work*/) {});
    parts["before the first kernel"] += step.span.clippedTo({kAllTime.start, onGpu.extent().start}).length();
  }
  for (const auto& [name, time] : kernels) parts[oneLine(trace.shortName(name), 48)] += time;
  for (const IdleCauseInfo& info : kIdleCauses) parts["idle (" + std::string(info.key) + ")"] = idle[info.cause];
  return parts;
}

/// The few parts that make up a tenth or more of what the step takes longer.
std::vector<std::string> differencesOf(const std::map<std::string, Duration>& slow,
                                       std::map<std::string, Duration> typical, Duration excess) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::pair<Duration, std::string>> changes;
  changes.reserve(slow.size());
  for (const auto& [name, time] : slow) changes.emplace_back(time - typical[name], name);
  std::ranges::sort(changes, std::greater<>());
  std::vector<std::string> texts;
  for (const auto& [change, name] : changes) {
    if (texts.size() < kMostNamed && change.ns > 0 && (texts.empty() || change * 10 >= excess))
      texts.push_back(name + " +" + formatDuration(change));
  }
  return texts;
}

void explainSlowest(const Trace& trace, StepWork& work, const Step& typical, std::vector<StepRow>& rows,
                    const Job& job) {
  std::vector<StepRow*> slow;
  slow.reserve(rows.size());
  for (StepRow& row : rows) {
    if (row.step.phase == typical.phase && !row.step.isMeasured && !row.step.lacksKernels) slow.push_back(&row);
  }
  std::ranges::stable_sort(slow, std::greater<>(), [](const StepRow* row) { return row->step.span.length(); });
  const std::map<std::string, Duration> usual = partsOf(trace, work, typical, job);
  for (StepRow* row : std::span(slow).first(std::min(slow.size(), kMostExplained))) {
    const Duration excess = row->step.span.length() - typical.span.length();
    if (excess * 20 <= typical.span.length()) break;
    row->differences = differencesOf(partsOf(trace, work, row->step, job), usual, excess);
  }
}

std::optional<double> tokenRateOf(const StepRow& row) {
  if (!row.tokens || row.step.span.length().ns <= 0) return std::nullopt;
  return 1e9 * static_cast<double>(row.tokens->count) / row.step.span.length().real();
}

/// Decoding gives all its requests a token at once, so each of them waits the whole step for it.
Value timePerTokenOf(const StepRow& row) {
  if (!row.tokens) return {};
  if (row.tokens->isOnePerRequest) return row.step.span.length().ns;
  return row.step.phase == StepPhase::Prefill ? Value(row.step.span.length().ns / row.tokens->count) : Value();
}

/// For the steady steps of each phase whose tokens are known.
std::vector<std::string> describeTokenRates(const std::vector<StepRow>& rows) {
  std::vector<std::string> texts;
  for (const StepPhase phase : {StepPhase::Prefill, StepPhase::Decode}) {
    double tokens = 0;
    Duration time;
    for (const StepRow& row : rows) {
      if (row.step.phase != phase || !row.step.isSteady() || !row.tokens) continue;
      tokens += static_cast<double>(row.tokens->count);
      time += row.step.span.length();
    }
    if (time.ns > 0)
      texts.push_back(fmt::format("The {} steps do {:.0f} tokens a second.", kStepPhaseKeys.at(indexOf(phase)),
                                  1e9 * tokens / time.real()));
  }
  return texts;
}

std::string describeSteps(const Steps& steps, const std::vector<StepRow>& rows) {
  if (steps.all.empty())
    return "No step repeats here. Say what a step is with --step, or with a right click on a range or kernel.";
  if (steps.source == StepSource::GraphLaunches)
    return "No range marks the steps, so each launch of the main graph is taken for one.";
  if (steps.source == StepSource::Kernels)
    return "No range marks the steps. These are the turns of the longest loop in the GPU's work.";
  std::vector<std::string> typical;
  for (const Step& step : steps.all) {
    if (step.kind == StepKind::Typical && step.phase != StepPhase::None)
      typical.push_back(fmt::format("A typical {} step takes {}.", kStepPhaseKeys.at(indexOf(step.phase)),
                                    formatDuration(step.span.length())));
  }
  std::ranges::move(describeTokenRates(rows), std::back_inserter(typical));
  return joined(typical, " ");
}

std::vector<StepRow> rowsInScope(const ReportRequest& request, const Steps& steps, StepWork& work, const Job& job) {
  const TraceSet& traces = *request.traces;
  const Trace& trace = traces[steps.trace];
  const ScopedEvents scope = resolveScope(traces, request.scope, job)[indexOf(steps.trace)];
  std::vector<StepRow> rows;
  for (std::size_t i = 0; i < steps.all.size(); ++i) {
    job.throwIfCanceled();
    const Step& step = steps.all[i];
    const bool isInRanges = overlapOf(scope.windows(), {step.span.start, step.span.start + Duration{1}}).ns > 0;
    if (!scope.time().contains(step.span.start) || (request.scope.isOfRanges() && !isInRanges)) continue;
    StepRow& row = rows.emplace_back(StepRow{static_cast<std::int64_t>(i) + 1, step});
    if (step.range != EventId::None) row.tokens = tokensOf(trace.fullName(trace.nameOf(step.range)));
    if (i > 0) row.pause = step.span.start - steps.all[i - 1].span.end;
    row.target.span = traces.clock(steps.trace).toShared(step.span);
    work.forEach(step, [&](const Event& kernel) {
      row.kernels += scope.admits(kernel.id) && trace.kindOf(kernel.name) == EventKind::Kernel ? 1 : 0;
      if (scope.admits(kernel.id)) row.kernelTime += kernel.duration;
    });
  }
  return rows;
}

}  // namespace

std::string titleOf(const Step& step) {
  if (step.isMeasured) return "measuring counters";
  if (step.lacksKernels) return "kernels are missing";
  if (step.isOneOff) return "one-off";
  return std::string(
      trimmed(fmt::format("{} {}", kStepKindTitles.at(indexOf(step.kind)), kStepPhaseKeys.at(indexOf(step.phase)))));
}

TablePtr stepTable(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  const StepsPtr found = findSteps(request, job);
  const Steps& steps = *found;
  std::vector<StepRow> rows;
  std::array<double, kStepPhaseKeys.size()> usual{};
  if (!steps.all.empty()) {
    const Trace& trace = traces[steps.trace];
    StepWork work(trace);
    rows = rowsInScope(request, steps, work, job);
    for (const Step& step : steps.all) {
      if (step.kind != StepKind::Typical) continue;
      usual.at(indexOf(step.phase)) = step.span.length().real();
      explainSlowest(trace, work, step, rows, job);
    }
  }

  using enum ColumnType;
  using S = const StepRow&;
  const bool hasTokens = std::ranges::any_of(rows, [](S s) { return s.tokens.has_value(); });
  const Shown ifCounted = hasTokens ? Shown::Everywhere : Shown::OnRequest;
  std::string note = describeSteps(steps, rows);

  return makeTable<StepRow>(
      {
          {{"step", "Step", Id}, [](S s) { return s.number; }},
          {{"name", "Range", Text, Shown::OnRequest},
           [name = steps.name](S) { return name.empty() ? Value() : Value(name); }},
          {{"kind", "Kind, as programs have it", Text, Shown::OnRequest},
           [](S s) { return std::string(kStepKindKeys.at(indexOf(s.step.kind))); }},
          {{"mark", "Kind", Text, Shown::ForPeople},
           [](S s) { return titleOf(s.step); },
           [](S s) {
             return s.step.kind == StepKind::Outlier && !s.step.isMeasured ? Emphasis::Warning : Emphasis::Normal;
           }},
          {{"start_ns", "Start", Time, Shown::OnRequest}, [](S s) { return s.target.span->start.ns; }},
          {{"duration_ns", "Duration", Duration}, [](S s) { return s.step.span.length().ns; }},
          {{"change_percent", "Change", PercentChange, Shown::Everywhere, "Against the typical step of its phase"},
           [usual](S s) {
             const double typical = usual.at(indexOf(s.step.phase));
             return typical == 0 || s.step.isMeasured ? Value()
                                                      : Value(100 * (s.step.span.length().real() / typical - 1));
           }},
          {{"pause_ns", "Pause before", Duration, Shown::Everywhere, "Since the end of the step before"},
           [](S s) { return s.number > 1 ? Value(s.pause.ns) : Value(); }},
          {{"kernels", "Kernels", Count, Shown::OnRequest}, [](S s) { return s.kernels; }},
          {{"kernel_time_ns", "GPU time", Duration}, [](S s) { return s.kernelTime.ns; }},
          {{"differences", "Slower through", List, Shown::Everywhere,
            "The kernels and idle causes that took longer than in the typical step"},
           [](S s) { return s.differences; }},
          {{"phase", "Phase", Text, Shown::OnRequest, "Of a server's step: prefill, decode or mixed"},
           [](S s) { return textOr(kStepPhaseKeys.at(indexOf(s.step.phase))); }},
          {{"steady", "Steady", Id, Shown::OnRequest, "1 if it counts toward the step time"},
           [](S s) { return known(s.step.isSteady() ? 1 : 0); }},
          {{"measured", "Measured", Id, Shown::OnRequest,
            "1 if the recorder measured counters in it, which makes it longer"},
           [](S s) { return known(s.step.isMeasured ? 1 : 0); }},
          {{"tokens", "Tokens", Count, ifCounted, "The tokens that a server's step works on"},
           [](S s) { return s.tokens ? Value(s.tokens->count) : Value(); }},
          {{"tokens_per_second", "Tokens/s", Number, ifCounted, "Its tokens over its duration"},
           [](S s) { return valueOr(tokenRateOf(s)); }},
          {{"time_per_token_ns", "Per token", Duration, ifCounted,
            "In prefill, the duration over the tokens. In decode, what a request waits for its next token"},
           timePerTokenOf},
      },
      std::move(rows), std::move(note));
}

Report stepReport() {
  // The tab shows which steps the other tabs leave out.
  const auto withWarmUp = [](const ReportRequest& request, const Job& job) { return stepTable(widened(request), job); };
  return {
      .command = "steps",
      .summary = "The repeating step, its warm-up and its outliers",
      .tabulate = stepTable,
      .tab = ReportTab{.id = "steps", .title = "Steps", .keys = "Ctrl+9", .tabulate = withWarmUp, .hasFilter = false}};
}

}  // namespace warpline
