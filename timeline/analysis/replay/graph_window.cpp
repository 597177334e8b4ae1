#include "timeline/analysis/replay/graph_window.h"

#include <algorithm>
#include <cmath>

#include "timeline/analysis/steps/steps.h"
#include "timeline/base/time_spans.h"

namespace warpline {
namespace {

std::int64_t eventsIn(const TraceSet& traces, const std::vector<ScopedEvents>& scope, TimeRange time) {
  std::int64_t count = 0;
  for (const ScopedEvents& events : scope) {
    if (events.time().empty()) continue;
    for (const Lane lane : events.trace().storedLanes()) {
      const RowKind kind = events.trace().row(lane.row()).kind;
      if (kind == RowKind::Calls || kind == RowKind::Stream)
        count += lane.startingIn(traces.clock(events.id()).toLocal(time)).size();
    }
  }
  return count;
}

TimeRange timeOf(const TraceSet& traces, const Steps& steps, std::span<const Step> some) {
  return traces.clock(steps.trace).toShared({some.front().span.start, some.back().span.end});
}

/// The parts of `time` that lie between the interruptions of all traces.
std::vector<TimeRange> unbrokenParts(const TraceSet& traces, const std::vector<ScopedEvents>& scope, TimeRange time) {
  std::vector<TimeRange> interruptions;
  for (const ScopedEvents& events : scope) {
    if (events.time().empty()) continue;
    for (const TimeRange span : events.interruptions())
      interruptions.push_back(traces.clock(events.id()).toShared(span));
  }
  return without(std::array{time}, unionOf(std::move(interruptions)));
}

/// The whole steps of the part with the most events; or else that part itself, if it has nearly all events.
std::optional<TimeRange> bestPart(const TraceSet& traces, const std::vector<ScopedEvents>& scope, const Steps& steps,
                                  std::span<const TimeRange> parts, TimeRange whole) {
  if (parts.empty()) return std::nullopt;
  const TimeRange best = std::ranges::max(parts, {}, [&](TimeRange part) { return eventsIn(traces, scope, part); });
  std::span<const Step> inside = stepsDuring(traces, steps, best);
  while (!inside.empty() && !inside.front().isSteady()) inside = inside.subspan(1);
  while (!inside.empty() && !inside.back().isSteady()) inside = inside.first(inside.size() - 1);
  if (!inside.empty()) return timeOf(traces, steps, inside).clippedTo(best);
  if (5 * eventsIn(traces, scope, best) >= 4 * eventsIn(traces, scope, whole)) return best;
  return std::nullopt;
}

/// That share of `time`, from its middle, in whole steps where it has enough.
TimeRange middleOf(const TraceSet& traces, const Steps& steps, TimeRange time, double share) {
  const std::span<const Step> inside = stepsDuring(traces, steps, time);
  if (const auto kept = static_cast<std::size_t>(share * static_cast<double>(inside.size())); kept > 0)
    return timeOf(traces, steps, inside.subspan((inside.size() - kept) / 2, kept)).clippedTo(time);
  const Duration margin{std::max<std::int64_t>(std::llround(time.length().real() * (1 - share) / 2), 1)};
  return {time.start + margin, time.end - margin};
}

}  // namespace

std::int64_t GraphWindow::scaledUp(std::int64_t part) const {
  if (!isSample()) return part;
  const double factor = steps > 0 ? static_cast<double>(allSteps) / static_cast<double>(steps)
                                  : scopeTime.real() / std::max(time.length().real(), 1.0);
  return std::llround(static_cast<double>(part) * factor);
}

GraphWindow windowOf(const ReportRequest& request, GraphSize size, const Job& job) {
  const TraceSet& traces = *request.traces;
  const Scope& scope = request.scope;
  const std::vector<ScopedEvents> events = resolveScope(traces, scope, job);
  const StepsPtr steps = findSteps(request, job);
  TimeRange whole = extentOf(traces, scope, job);
  // A run without work on a GPU is all the host's.
  if (whole == TimeRange() && scope.isWhole()) whole = traces.extent();
  // Steps include the host's work before their first launch and after their last.
  const std::span<const Step> chosen = stepsDuring(traces, *steps, scope.time);
  const bool isOfSteps = scope.time != kAllTime && !scope.isOfRanges() && !chosen.empty() && whole != TimeRange();
  if (isOfSteps) whole = whole.joinedWith(timeOf(traces, *steps, chosen).clippedTo(scope.time));

  GraphWindow window{.time = whole};
  const std::vector<TimeRange> parts = unbrokenParts(traces, events, whole);
  window.scopeTime = overlapOf(parts, whole);
  for (const TimeRange part : parts) window.allSteps += std::ssize(stepsDuring(traces, *steps, part));
  if (window.scopeTime < whole.length()) {
    const std::optional<TimeRange> part = bestPart(traces, events, *steps, parts, whole);
    window.time = part.value_or(whole);
    window.isInterrupted = !part;
  }
  window.events = static_cast<std::size_t>(eventsIn(traces, events, window.time));
  while (window.events > indexOf(size) && window.time.length().ns > 1) {
    window.time = middleOf(traces, *steps, window.time, 0.9 * indexOf(size) / static_cast<double>(window.events));
    window.events = static_cast<std::size_t>(eventsIn(traces, events, window.time));
  }
  window.steps = std::ssize(stepsDuring(traces, *steps, window.time));
  if (window.time.end != whole.end) return window;
  window.endsWithRange = scope.isOfRanges();
  if (isOfSteps && chosen.back().range != EventId::None) window.lastStep = {steps->trace, chosen.back().range};
  return window;
}

}  // namespace warpline
