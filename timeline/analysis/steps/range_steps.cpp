#include "timeline/analysis/steps/range_steps.h"

#include <map>

#include "timeline/analysis/steps/step_work.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/parallel.h"
#include "timeline/model/lost_launches.h"
#include "timeline/query/range_families.h"

namespace warpline {
namespace {

/// The ranges of one family in one lane.
struct Series {
  std::uint32_t lane = 0;
  std::string_view family;
  RangeRole role = RangeRole::Other;
  std::int64_t count = 0;
  Duration total;
  Time lastEnd;
  /// The pauses between its ranges, but for the two longest, which may be a validation and a checkpoint.
  Duration pauses;
  std::array<Duration, 2> longestPauses{};
  /// Its names, up to the first that comes a second time.
  std::vector<NameId> names;
  bool repeatsNames = false;
  /// Those names come again and again in the same order.
  bool isCycle = true;

  void add(NameId name, TimeRange span) {
    repeatsNames = repeatsNames || (count > 0 && name == names.front());
    if (!repeatsNames) names.push_back(name);
    isCycle = isCycle && names[static_cast<std::size_t>(count) % names.size()] == name;
    Duration pause = count > 0 ? span.start - lastEnd : Duration();
    for (Duration& longest : longestPauses) {
      if (pause > longest) std::swap(pause, longest);
    }
    pauses += pause;
    total += span.length();
    lastEnd = span.end;
    ++count;
  }

  [[nodiscard]] bool mayBeSteps() const {
    constexpr std::int64_t kFewestWithRarePauses = 8;
    const Duration between = count < kFewestWithRarePauses ? pauses + longestPauses[0] + longestPauses[1] : pauses;
    if (role == RangeRole::Layer || total < between / 2) return false;
    if (role != RangeRole::Other) return count > 1 || role == RangeRole::Step;
    // "stage 1" to "stage 4", over and over, are the parts of a step.
    return count > 2 && !(repeatsNames && isCycle && names.size() > 1);
  }

  /// A name like a step's counts double, so steps win over the epochs around them, but an optimizer's step does not.
  [[nodiscard]] double weight() const {
    if (role == RangeRole::Other) return total.real();
    return total.real() * (count > 1 ? 2 : 1.5);
  }
};

std::vector<Series> seriesOf(const Trace& trace, RowKind kind, const Job& job) {
  std::vector<Series> found;
  const LaneList lanes = trace.storedLanes();
  for (std::uint32_t number = 0; number < lanes.size(); ++number) {
    const Lane lane = lanes[number];
    if (trace.row(lane.row()).kind != kind) continue;
    const RangeFamilies& names = RangeFamilies::of(trace);
    std::map<FamilyId, Series> families;
    const EventSlice slice = lane.all();
    for (std::uint32_t i = 0; i < slice.size(); ++i) {
      job.poll(i);
      const FamilyId family = names[slice[i].name()];
      const auto [entry, isNew] = families.try_emplace(family);
      if (isNew) entry->second = {number, names.title(family), roleOf(names.title(family))};
      entry->second.add(slice[i].name(), slice[i].span());
    }
    for (auto& entry : families) found.push_back(std::move(entry.second));
  }
  return found;
}

std::vector<Step> rangesIn(const Trace& trace, const Lane& lane, std::string_view family) {
  const RangeFamilies& families = RangeFamilies::of(trace);
  std::vector<Step> steps;
  for (std::uint32_t i = 0; i < lane.size(); ++i) {
    if (families.title(lane.name(i)) != family) continue;
    steps.push_back({.span = lane.span(i), .range = lane.eventAt(i), .phase = phaseOf(trace.fullName(lane.name(i)))});
  }
  // A profiler that stops between two steps leaves an empty one, and a server with no requests has many.
  StepWork work(trace);
  const auto isEmpty = [&work](const Step& step) {
    bool hasWork = false;
    work.forEach(step, [&hasWork](const Event& /*work*/) { hasWork = true; });
    return !hasWork;
  };
  std::erase_if(steps, [&](const Step& step) { return step.phase != StepPhase::None && isEmpty(step); });
  if (!steps.empty() && isEmpty(steps.back())) steps.pop_back();
  return steps;
}

/// Whether most of the steps launch work, and together half of their thread's kernels. A sample of them decides.
bool carryTheWork(const Trace& trace, RowId thread, std::span<const Step> steps) {
  constexpr std::size_t kSample = 100;
  const std::size_t stride = steps.size() / kSample + 1;
  StepWork work(trace);
  std::size_t busySteps = 0;
  std::size_t launches = 0;
  bool hasGraphs = false;
  for (std::size_t i = 0; i < steps.size(); i += stride) {
    const std::size_t before = launches;
    work.forEach(steps[i], [&](const Event& event) {
      launches += stride;
      hasGraphs = hasGraphs || trace.kindOf(event.name) == EventKind::Graph;
    });
    launches += stride * static_cast<std::size_t>(countLostLaunches(trace, steps[i].span));
    busySteps += launches > before ? stride : 0;
  }
  // A single range must stand for the run, whichever thread launches. How many kernels a whole graph holds is unknown.
  const std::size_t kernels = steps.size() == 1 ? static_cast<std::size_t>(trace.facts().totals.kernels) /
                                                      std::max<std::size_t>(trace.gpus().size(), 1)
                                                : 0;
  return busySteps > 0 && 3 * busySteps >= 2 * steps.size() &&
         (hasGraphs || 2 * launches >= std::max<std::size_t>(kernels, trace.row(thread).kernels));
}

/// When the GPU turned to the first step: at its start, unless the step's first kernel had to queue for a good part of
/// the step. The GPU then still had earlier work to do, which may have been cut from the file.
Time endOfBacklog(const Trace& trace, const Step& first, StepWork& work) {
  std::optional<Event> earliest;
  Time end = first.span.end;
  work.forEach(first, [&](const Event& event) {
    if (!earliest || event.start < earliest->start) earliest = event;
    end = std::max(end, event.end());
  });
  if (!earliest || trace.callOf(earliest->id) == EventId::None) return first.span.start;
  // Copies of the step itself may be what the kernel has queued behind.
  Time start = earliest->start;
  for (const Lane lane : trace.storedLanes()) {
    if (trace.row(lane.row()).kind != RowKind::Stream) continue;
    const IndexRange before = lane.startingIn({first.span.start, start});
    for (std::uint32_t i = before.first; i < before.last; ++i) {
      const EventId call = trace.callOf(lane.eventAt(i));
      if (call != EventId::None && trace.event(call).start >= first.span.start) start = std::min(start, lane.start(i));
    }
  }
  const Duration queued = start - trace.event(trace.callOf(earliest->id)).end();
  return queued > std::max((end - first.span.start) / 10, kLongestLaunchPause) ? start : first.span.start;
}

/// A host that runs ahead closes its ranges long before the GPU has done their work.
void followGpuPace(const Trace& trace, std::vector<Step>& steps, const Job& job) {
  if (!trace.clocksAgree() || (trace.facts().totals.linkedKernels == 0 && trace.facts().totals.kernels > 0)) return;
  StepWork work(trace);
  Time lastEnd = steps.empty() ? kAllTime.start : endOfBacklog(trace, steps.front(), work);
  forEachShard(shardCountFor(steps.size()), [&](Shard shard) {
    StepWork own(trace);
    for (Step& step : std::span(steps).subspan(shard.of(steps.size()).first, shard.of(steps.size()).size())) {
      job.throwIfCanceled();
      Time end = step.span.end;
      own.forEach(step, [&end](const Event& event) { end = std::max(end, event.end()); });
      step.span.end = end;
    }
  });
  for (Step& step : steps) {
    step.span = {std::max(step.span.start, lastEnd), std::max(step.span.end, lastEnd)};
    lastEnd = step.span.end;
  }
}

}  // namespace

Steps stepsOfRanges(const Trace& trace, const Job& job) {
  constexpr std::size_t kMostTried = 20;
  std::vector<Series> candidates = seriesOf(trace, RowKind::Ranges, job);
  std::erase_if(candidates, [](const Series& series) { return !series.mayBeSteps(); });
  std::ranges::stable_sort(candidates, std::greater<>(), &Series::weight);
  for (const Series& series : std::span(candidates).first(std::min(candidates.size(), kMostTried))) {
    const Lane lane = trace.storedLanes()[series.lane];
    std::vector<Step> steps = rangesIn(trace, lane, series.family);
    if (steps.size() < (series.role == RangeRole::Step ? 1U : 2U) ||
        !carryTheWork(trace, trace.row(lane.row()).parent, steps))
      continue;
    followGpuPace(trace, steps, job);
    return {.row = lane.row(), .name = std::string(series.family), .all = std::move(steps)};
  }
  return {};
}

Steps stepsOfRangesNamed(const Trace& trace, std::string_view name, const Job& job) {
  const std::string family = familyOf(name);
  for (const RowKind kind : {RowKind::Ranges, RowKind::Operators, RowKind::Python}) {
    std::vector<Series> candidates = seriesOf(trace, kind, job);
    std::erase_if(candidates, [&](const Series& series) { return series.family != name && series.family != family; });
    if (candidates.empty()) continue;
    const Series& most = *std::ranges::max_element(candidates, {}, &Series::count);
    const Lane lane = trace.storedLanes()[most.lane];
    return {.row = lane.row(), .name = std::string(most.family), .all = stepsIn(trace, lane, most.family, job)};
  }
  return {};
}

bool marksLayers(const Trace& trace, std::size_t count, const Job& job) {
  const auto fits = [count](const Series& series) {
    const auto layers = static_cast<std::size_t>(series.count);
    return series.role == RangeRole::Layer && series.names.size() > 1 && 2 * layers <= 3 * count &&
           2 * count <= 3 * layers;
  };
  return std::ranges::any_of(seriesOf(trace, RowKind::Ranges, job), fits) ||
         std::ranges::any_of(seriesOf(trace, RowKind::Python, job), fits);
}

std::vector<Step> stepsIn(const Trace& trace, const Lane& lane, std::string_view family, const Job& job) {
  std::vector<Step> steps = rangesIn(trace, lane, family);
  followGpuPace(trace, steps, job);
  return steps;
}

}  // namespace warpline
