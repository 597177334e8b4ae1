#include "views/session/opening_view.h"

#include <algorithm>
#include <map>
#include <vector>

#include "timeline/analysis/memory/memory_growth.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/analysis/steps/typical_stretch.h"

namespace warpline {
namespace {

/// From the end of the warm-up, where the runs are aligned, and long enough for two steps of the slower one.
std::optional<TimeRange> stretchOfBoth(const TraceSet& traces, const Steps& after, const Job& job) {
  const StepsPtr before = findSteps(traces, Scope{.side = Side::Before}, job);
  if (before->all.empty() || after.all.empty()) return typicalStretchOf(traces, after);
  const Time start = traces.clock(after.trace).toShared(after.afterWarmUp().front().span.start);
  return TimeRange{start, start + std::max(before->typical().span.length(), after.typical().span.length()) * 2};
}

std::optional<TimeRange> openingStretchOf(const TraceSet& traces, const Steps& steps, TraceId shown, const Job& job) {
  if (traces.isComparison()) return stretchOfBoth(traces, steps, job);
  if (!hasOnlyMemorySnapshots(traces)) return typicalStretchOf(traces, steps);
  // Growth shows only over many steps, and start-up often takes far longer than all of them.
  const std::optional<TimeRange> loop = afterWarmUpOfSnapshot(traces[shown], job);
  return loop ? std::optional(traces.clock(shown).toShared(*loop)) : std::nullopt;
}

}  // namespace

std::optional<OpeningView> openingViewOf(const TraceSet& traces, const Steps& steps, TraceId shown, const Job& job) {
  const std::optional<TimeRange> stretch = openingStretchOf(traces, steps, shown, job);
  if (!stretch) return std::nullopt;
  const TimeRange time = *stretch;
  OpeningView view{{time.start - time.length() / 50, time.end + time.length() / 50}};
  const Trace& trace = traces[shown];
  const TimeRange local = traces.clock(shown).toLocal(time);
  const Column<EventId>& kernels = trace.kernelsByStart();
  struct Launches {
    Duration total;
    std::vector<EventId> ids;
  };
  std::map<NameId, Launches> byName;
  for (std::uint32_t i = kernels.partitionPoint([&](EventId id) { return trace.event(id).start < local.start; });
       i < kernels.size() && trace.event(kernels[i]).start < local.end; ++i) {
    Launches& launches = byName[trace.nameOf(kernels[i])];
    launches.total += trace.durationOf(kernels[i]);
    // One that runs out of the view is selected only for lack of another.
    if (launches.ids.empty() || trace.event(kernels[i]).span().end <= local.end) launches.ids.push_back(kernels[i]);
  }
  for (const auto& [name, launches] : byName) view.kernelTimes[std::string(trace.shortName(name))] += launches.total;
  if (byName.empty()) return view;
  std::vector<EventId>& ids =
      std::ranges::max_element(byName, {}, [](const auto& entry) { return entry.second.total; })->second.ids;
  std::ranges::stable_sort(ids, {}, [&](EventId id) { return trace.durationOf(id); });
  view.kernel = {shown, ids[ids.size() / 2]};
  return view;
}

}  // namespace warpline
