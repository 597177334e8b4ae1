#include <array>

#include "app/cli/report_options.h"
#include "timeline/analysis/replay/predicted_steps.h"

namespace warpline {
namespace {

struct ChangeFlag {
  ChangeKind kind;
  const char* name;
  const char* valueName;
  const char* help;
};

constexpr auto kChangeFlags = std::to_array<ChangeFlag>({
    {ChangeKind::Kernel, "--kernel", "NAME=FACTOR",
     "Kernels of that short name or class take FACTOR times as long; * matches any text"},
    {ChangeKind::Host, "--host", "RANGE=FACTOR",
     "So does the host's work outside CUDA calls, within ranges or operators of that name"},
    {ChangeKind::Drop, "--drop", "CALL", "Calls of that name are not made, and wait for nothing"},
    {ChangeKind::Pinned, "--pinned", "GBPS", "Copies of pageable memory become asynchronous, and run at that rate"},
    {ChangeKind::Graph, "--graph", "RANGE",
     "The GPU work of each such range is launched as one graph; with *, that of each run of launches"},
});

TablePtr predictionFields(const ReportRequest& request, Prediction prediction, const Changes& changes) {
  const PredictedSteps steps = prediction.times.empty() ? PredictedSteps() : stepsOf(request, prediction, Job());
  const auto ofSteps = [count = steps.count](Duration time) {
    return [=](const Prediction&) { return count > 0 ? Value(time.ns) : Value(); };
  };
  using enum ColumnType;
  using P = const Prediction&;
  return makeTable<Prediction>(
      {
          {{"changes", "If", List}, [changes](P) { return describeAll(changes); }},
          {{"measured_ns", "Measured", Duration}, [](P p) { return p.measured.ns; }},
          {{"replayed_ns", "Replayed with no change", Duration}, [](P p) { return p.replayed.ns; }},
          {{"predicted_ns", "Predicted", Duration}, [](P p) { return p.predicted ? Value(p.predicted->ns) : Value(); }},
          {{"change_percent", "Change", PercentChange},
           [](P p) { return p.predicted ? Value(*p.changePercent()) : Value(); }},
          {{"steps", "Steps", Count, Shown::OnRequest}, [](P p) { return p.graph->window.steps; }},
          {{"measured_step_ns", "Mean step, measured", Duration}, ofSteps(steps.measuredMean)},
          {{"predicted_step_ns", "Mean step, predicted", Duration}, ofSteps(steps.predictedMean)},
          {{"next_bottleneck", changes.empty() ? "The limit is" : "The limit is then", Text},
           [](P p) { return textOr(p.nextBottleneck); }},
          {{"assumptions", "Assumptions", List, Shown::OnRequest}, [](P p) { return p.assumptions; }},
      },
      {std::move(prediction)});
}

}  // namespace

Action declarePredict(Options& options) {
  const auto given = std::make_shared<std::array<std::vector<std::string>, kChangeFlags.size()>>();
  for (const ChangeFlag& flag : kChangeFlags)
    options.texts(flag.name, flag.valueName, given->at(indexOf(flag.kind)), flag.help);
  return declareReport(options, [given](const ReportRequest& request, TableFormat format, const TextSink& sink) {
    Changes changes;
    for (const ChangeFlag& flag : kChangeFlags) {
      for (const std::string& text : given->at(indexOf(flag.kind))) changes.push_back(parseChange(flag.kind, text));
    }
    Prediction prediction = predict(request, changes, GraphSize::Full, Job());
    std::string closing = prediction.predicted ? "\nAssumptions\n" : "\nThe trace cannot support this prediction.\n";
    for (const std::string& assumption : prediction.assumptions) closing += "  " + assumption + "\n";
    if (format == TableFormat::Text) printWarmUpHint(request, sink);
    writeDocument({predictionFields(request, std::move(prediction), changes)}, format, sink);
    if (format == TableFormat::Text) sink(closing);
  });
}

}  // namespace warpline
