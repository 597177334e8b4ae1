#include "timeline/analysis/statistics/kernel_profile.h"

#include <algorithm>
#include <cmath>

namespace warpline {
namespace {

constexpr int kBins = 32;
constexpr std::size_t kSlices = 120;
constexpr double kLogarithmicRatio = 20;

void layOutBins(KernelProfile& profile, ValueSpan durations) {
  profile.isLogarithmic = durations.lowest > 0 && durations.highest > kLogarithmicRatio * durations.lowest;
  const double end = durations.highest + 1;
  Duration start{std::llround(durations.lowest)};
  for (int i = 1; i <= kBins; ++i) {
    const double part = 1.0 * i / kBins;
    const Duration next{std::llround(profile.isLogarithmic && i < kBins
                                         ? durations.lowest * std::pow(end / durations.lowest, part)
                                         : std::lerp(durations.lowest, end, part))};
    if (next > start) profile.histogram.push_back({start, next - Duration{1}});
    start = std::max(start, next);
  }
}

}  // namespace

KernelProfile profileKernel(const ReportRequest& request, SharedName kernel, const Job& job, ValueSpan durations) {
  const TraceSet& traces = *request.traces;
  const std::vector<ScopedEvents> scope = resolveScope(traces, request.scope, job);
  const auto forEachLaunch = [&](auto visit) {
    for (const ScopedEvents& events : scope) {
      const std::span<const EventId> launches = events.trace().launchesOf(traces.local(events.id(), kernel)).all();
      for (std::size_t i = 0; i < launches.size(); ++i) {
        job.poll(i);
        if (!events.takes(launches[i])) continue;
        const Event event = events.trace().event(launches[i]);
        visit(events, event, traces.clock(events.id()).toShared(event.start));
      }
    }
  };

  KernelProfile profile{.span = kNoTime};
  CostSamples samples;
  forEachLaunch([&](const ScopedEvents& events, const Event& event, Time start) {
    ++profile.count;
    profile.span = profile.span.joinedWith({start, start + Duration{1}});
    durations.include(event.duration.real());
    samples.add(events.trace().launchOf(event).grid.volume(), event.duration);
  });
  if (profile.count == 0) return {};
  profile.cost = samples.fit();
  layOutBins(profile, durations);
  profile.overTime.assign(kSlices, {.binCounts = std::vector<std::int64_t>(profile.histogram.size())});
  forEachLaunch([&](const ScopedEvents& events, const Event& event, Time start) {
    const auto bin = std::ranges::lower_bound(profile.histogram, event.duration, {}, &KernelProfile::Bin::longest);
    ++bin->count;
    const auto slice =
        static_cast<std::size_t>((start - profile.span.start).real() / profile.span.length().real() * kSlices);
    KernelProfile::Slice& target = profile.overTime[std::min(slice, kSlices - 1)];
    ++target.count;
    ++target.binCounts[static_cast<std::size_t>(bin - profile.histogram.begin())];
    if (event.duration <= target.longestTime) return;
    target.longestTime = event.duration;
    target.longest = {events.id(), event.id};
  });
  return profile;
}

}  // namespace warpline
