#include "timeline/analysis/steps/steps.h"

#include <map>

#include "timeline/analysis/steps/kernel_period.h"
#include "timeline/analysis/steps/step_work.h"
#include "timeline/base/text.h"
#include "timeline/query/range_families.h"

namespace warpline {
namespace {

/// The ranges of one family in one lane.
struct Series {
  std::uint32_t lane = 0;
  FamilyId id{};
  std::string_view family;
  std::int64_t count = 0;
  Duration total;
  TimeRange hull{kAllTime.end, kAllTime.start};

  [[nodiscard]] bool isNamedLikeStep() const {
    const std::string name = lowerCase(family);
    return contains(name, "step") || hasWordStarting(family, "iter") || contains(name, "batch");
  }
};

/// Those that take a third of the time from their first to their last, the likeliest step first.
std::vector<Series> seriesOf(const Trace& trace, const Job& job) {
  std::vector<Series> found;
  const LaneList lanes = trace.storedLanes();
  const RangeFamilies& names = RangeFamilies::of(trace);
  for (std::uint32_t number = 0; number < lanes.size(); ++number) {
    const Lane lane = lanes[number];
    if (trace.row(lane.row()).kind != RowKind::Ranges || lane.size() < 2) continue;
    std::map<FamilyId, Series> families;
    const LaneSlice slice = lane.slice({0, lane.size()});
    for (std::uint32_t i = 0; i < slice.size(); ++i) {
      job.poll(i);
      const FamilyId family = names[slice.names[i]];
      Series& series = families.try_emplace(family, Series{number, family, names.title(family)}).first->second;
      ++series.count;
      series.total += slice.duration(i);
      series.hull = series.hull.joinedWith({slice.starts[i], slice.end(i)});
    }
    for (const auto& [family, series] : families) {
      if (series.count >= (series.isNamedLikeStep() ? 2 : 3) && series.total * 3 >= series.hull.length())
        found.push_back(series);
    }
  }
  // A name like a step's counts double, so steps win over the epochs around them, but an optimizer's step does not.
  std::ranges::stable_sort(found, std::greater<>(), [](const Series& series) {
    return series.total.real() * (series.isNamedLikeStep() ? 2 : 1);
  });
  return found;
}

/// Whether most of the steps launch kernels, and together half of their thread's. A sample of them decides.
bool carryTheWork(const Trace& trace, const Steps& steps, StepWork& work) {
  constexpr std::size_t kSample = 100;
  const std::size_t stride = steps.all.size() / kSample + 1;
  std::size_t busySteps = 0;
  std::size_t kernels = 0;
  for (std::size_t i = 0; i < steps.all.size(); i += stride) {
    const std::size_t before = kernels;
    work.forEachKernel(steps.all[i], [&](const Event& /*kernel*/) { kernels += stride; });
    busySteps += kernels > before ? stride : 0;
  }
  return 3 * busySteps >= 2 * steps.all.size() && 2 * kernels >= trace.row(trace.row(steps.row).parent).kernels;
}

Steps stepsOfRanges(const Trace& trace, TraceId id, const Job& job) {
  constexpr std::size_t kMostTried = 20;
  const std::vector<Series> candidates = seriesOf(trace, job);
  if (candidates.empty()) return {};
  StepWork work(trace);
  const RangeFamilies& families = RangeFamilies::of(trace);
  for (const Series& series : std::span(candidates).first(std::min(candidates.size(), kMostTried))) {
    const Lane lane = trace.storedLanes()[series.lane];
    Steps steps{id, lane.row(), std::string(series.family)};
    for (std::uint32_t i = 0; i < lane.size(); ++i) {
      if (families[lane.name(i)] == series.id) steps.all.push_back({lane.span(i), lane.eventAt(i)});
    }
    // A profiler that stops between two steps leaves an empty one.
    bool endsEmpty = true;
    work.forEachKernel(steps.all.back(), [&](const Event& /*kernel*/) { endsEmpty = false; });
    if (endsEmpty) steps.all.pop_back();
    if (steps.all.size() > 1 && carryTheWork(trace, steps, work)) return steps;
  }
  return {};
}

Steps stepsOfKernels(const Trace& trace, TraceId id, const Job& job) {
  const std::span<const Row> rows = trace.rows();
  const auto busiest =
      std::ranges::max_element(rows, {}, [](const Row& row) { return row.kind == RowKind::Stream ? row.kernels : 0; });
  if (busiest->kind != RowKind::Stream) return {};
  Steps steps{id, idAt<RowId>(static_cast<std::size_t>(busiest - rows.begin()))};
  for (const TimeRange span : findRepeats(trace, steps.row, job))
    steps.all.push_back({.span = span, .gpu = busiest->gpu});
  return steps;
}

/// The lower one, so that it is one of the values.
Duration medianOf(std::vector<Duration> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

void classify(std::vector<Step>& steps) {
  std::vector<Duration> values(steps.size());
  std::ranges::transform(steps, values.begin(), [](const Step& step) { return step.span.length(); });
  const Duration median = medianOf(values);
  for (Duration& value : values) value = {std::abs((value - median).ns)};
  const Duration slow = median + std::max(medianOf(values) * 5, median / 4);
  bool isWarmingUp = true;
  for (Step& step : steps) {
    isWarmingUp = isWarmingUp && step.span.length() > slow;
    if (step.span.length() > slow) step.kind = isWarmingUp ? StepKind::WarmUp : StepKind::Outlier;
  }
  std::ranges::find(steps, median, [](const Step& step) { return step.span.length(); })->kind = StepKind::Typical;
}

}  // namespace

Steps findSteps(const Trace& trace, TraceId id, const Job& job) {
  Steps steps = trace.derived().single<Steps>(job, [&] {
    Steps found = stepsOfRanges(trace, id, job);
    if (found.all.empty()) found = stepsOfKernels(trace, id, job);
    if (!found.all.empty()) classify(found.all);
    return found;
  });
  // A trace may be part of several sets, each of which numbers it differently.
  steps.trace = id;
  return steps;
}

Steps findSteps(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  for (const TraceId id : traces.ids()) {
    if (request.scope.side && traces.side(id) != request.scope.side) continue;
    if (Steps steps = findSteps(traces[id], id, job); !steps.all.empty()) return steps;
  }
  return {};
}

std::optional<Time> warmUpEnd(const ReportRequest& request, const Job& job) {
  const Steps steps = findSteps(request, job);
  if (steps.all.empty()) return std::nullopt;
  return request.traces->clock(steps.trace).toShared(steps.steady().front().span.start);
}

TimeRange withoutWarmUp(const ReportRequest& request, const Job& job) {
  const std::optional<Time> end = warmUpEnd(request, job);
  if (!end) throw InputError(kNoWarmUp, "Mark each step with an NVTX range, or choose a stretch of time.");
  return request.scope.time.clippedTo({*end, kAllTime.end});
}

}  // namespace warpline
