#include "timeline/analysis/replay/change_parsing.h"
#include "timeline/analysis/replay/predicted_steps.h"
#include "timeline/base/text.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

/// In the order of ChangeKind.
constexpr auto kChangeOptions = std::to_array<ReportOption>({
    {"kernel", "NAME=FACTOR", "Kernels of that short name or class take FACTOR times as long; * matches any text",
     true},
    {"host", "RANGE=FACTOR", "So does the host's work outside CUDA calls, within ranges or operators of that name",
     true},
    {"drop", "CALL", "Calls of that name are not made, and wait for nothing", true},
    {"pinned", "GBPS", "Copies of pageable memory become asynchronous, and run at that rate", true},
    {"graph", "RANGE", "The GPU work of each such range is launched as one graph; with *, that of each run of launches",
     true},
});

Document describePrediction(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  Changes changes;
  for (std::size_t kind = 0; kind < kChangeOptions.size(); ++kind) {
    if (!request.options.contains(kChangeOptions.at(kind).name)) continue;
    const std::string_view values = request.option(kChangeOptions.at(kind).name);
    for (const std::string_view text : split(values, '\n'))
      changes.push_back(parseChange(traces, idAt<ChangeKind>(kind), text));
  }
  const Prediction prediction = predict(request, changes, GraphSize::Full, job);
  if (const auto unused = std::ranges::find(prediction.matches, 0); unused != prediction.matches.end())
    refuseUnused(traces, changes[unused - prediction.matches.begin()]);
  const Duration replayed = prediction.measured - gainOf(traces, *prediction.graph, {}, job).time;
  const PredictedSteps steps = prediction.times.empty() ? PredictedSteps() : stepsOf(request, prediction, job);
  const auto ofSteps = [count = steps.count](Duration time) {
    return [=](const Prediction&) { return count > 0 ? Value(time.ns) : Value(); };
  };
  std::string closing = prediction.predicted ? "Assumptions" : "The trace cannot support this prediction.";
  for (const std::string& assumption : prediction.assumptions) closing += "\n  " + assumption;
  using enum ColumnType;
  using P = const Prediction&;
  const TablePtr fields = makeTable<Prediction>(
      {
          {{"changes", "If", List}, [changes](P) { return describeAll(changes); }},
          {{"measured_ns", "Measured", Duration}, [](P p) { return p.measured.ns; }},
          {{"replayed_ns", "Replayed with no change", Duration, Shown::OnRequest},
           [replayed](P) { return replayed.ns; }},
          {{"predicted_ns", "Predicted", Duration}, [](P p) { return p.predicted ? Value(p.predicted->ns) : Value(); }},
          {{"change_percent", "Change", PercentChange}, [](P p) { return valueOr(p.changePercent()); }},
          {{"steps", "Steps", Count, Shown::OnRequest}, [](P p) { return p.graph->window.steps; }},
          {{"measured_step_ns", "A step, measured", Duration}, ofSteps(steps.measuredMean)},
          {{"predicted_step_ns", "A step, predicted", Duration}, ofSteps(steps.predictedMean)},
          {{"next_bottleneck", changes.empty() ? "The limit is" : "The limit is then", Text},
           [](P p) { return textOr(p.nextBottleneck); }},
          {{"assumptions", "Assumptions", List, Shown::OnRequest}, [](P p) { return p.assumptions; }},
      },
      {prediction}, joined(prediction.assumptions, "\n"));
  return {.fields = fields, .closing = closing};
}

}  // namespace

Report predictionReport() {
  return {
      .command = "predict",
      .summary = "What a change to the program would gain",
      .tabulate = [](const ReportRequest& request, const Job& job) { return describePrediction(request, job).fields; },
      .options = {kChangeOptions.begin(), kChangeOptions.end()},
      .isJudgment = true,
      .describe = describePrediction};
}

}  // namespace warpline
