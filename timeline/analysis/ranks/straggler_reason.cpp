#include "timeline/analysis/ranks/straggler_reason.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "timeline/analysis/steps/steps.h"
#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"
#include "timeline/query/range_families.h"

namespace warpline {
namespace {

using TimeByName = std::map<std::string_view, Duration>;

struct Excess {
  std::string_view name;
  Duration time;
};

TimeByName hostTimes(const ScopedEvents& events, RowKind kind, const Job& job) {
  const RangeFamilies& families = RangeFamilies::of(events.trace());
  TimeByName times;
  events.forEach(kind, job,
                 [&](RowId /*row*/, const Event& range) { times[families.title(range.name)] += range.duration; });
  return times;
}

TimeByName computeTimes(const TraceSet& traces, const ScopedEvents& events, const Job& job) {
  const Trace& trace = events.trace();
  std::vector<Duration> byName(trace.nameCount());
  events.forEachInShard(RowKind::Stream, {}, job,
                        [&](const Event& work) { byName[indexOf(work.name)] += work.duration; });
  TimeByName times;
  for (const KernelRecord& kernel : trace.kernels()) {
    if (!trace.traitsOf(kernel.name).isCommunication())
      times[traces.shortName(traces.shared(events.id(), kernel.name))] += byName[indexOf(kernel.name)];
  }
  return times;
}

Duration sumOf(const TimeByName& times) {
  Duration sum;
  for (const auto& entry : times) sum += entry.second;
  return sum;
}

/// A range takes longer by as much as one inside it does, so of those with nearly the largest excess the shortest.
Excess largestExcess(const TimeByName& own, TimeByName others) {
  Excess largest;
  for (const auto& [name, time] : own) largest.time = std::max(largest.time, time - others[name]);
  const Duration least = largest.time - largest.time / 10;
  for (const auto& [name, time] : own) {
    if (time - others[name] >= least && (largest.name.empty() || time < own.at(largest.name)))
      largest = {name, time - others[name]};
  }
  return largest;
}

std::int64_t stepCountOf(const TraceSet& traces, const ScopedEvents& events, const Job& job) {
  const StepsPtr steps = findSteps(traces, events.id(), {}, job);
  return std::ranges::count_if(
      steps->all, [&](const Step& step) { return overlapOf(events.windows(), step.span) > step.span.length() / 2; });
}

}  // namespace

std::string whyLater(const TraceSet& traces, const ScopedEvents& slow, const ScopedEvents& peer, std::string_view other,
                     Duration later, const Job& job) {
  const std::int64_t steps = stepCountOf(traces, slow, job);
  const auto amount = [steps](Duration time) {
    return steps > 1 ? formatDuration(time / steps) : formatDuration(time);
  };
  const std::string_view lead = steps > 1 ? "In each step" : "In all";
  // A host waits longer for a slower GPU, so kernels are asked first.
  const TimeByName own = computeTimes(traces, slow, job);
  const TimeByName others = computeTimes(traces, peer, job);
  if (const Duration excess = sumOf(own) - sumOf(others); excess * 2 >= later) {
    return fmt::format("{}, its kernels took {} longer than those of {}, {} most of all.", lead, amount(excess), other,
                       oneLine(largestExcess(own, others).name, 60));
  }
  for (const RowKind kind : {RowKind::Ranges, RowKind::Python, RowKind::Operators, RowKind::Calls}) {
    const Excess excess = largestExcess(hostTimes(slow, kind, job), hostTimes(peer, kind, job));
    if (excess.time * 2 >= later)
      return fmt::format("{}, it spent {} longer in “{}” than {}.", lead, amount(excess.time), oneLine(excess.name, 60),
                         other);
  }
  return "The trace does not show what held it up.";
}

}  // namespace warpline
