#include "timeline/analysis/replay/graph_window.h"

#include <algorithm>
#include <cmath>

#include "timeline/analysis/steps/steps.h"
#include "timeline/query/measuring.h"

namespace warpline {
namespace {

constexpr TimeRange kNoTime{kAllTime.end, kAllTime.start};

TimeRange launchingOf(const ScopedEvents& events) {
  const Trace& trace = events.trace();
  TimeRange hull = kNoTime;
  for (const LanePart& part : events.parts(RowKind::Stream)) {
    const EventId call = trace.clocksAgree() ? trace.callOf(part.lane.eventAt(part.events.first)) : EventId::None;
    const Time start = part.lane.start(part.events.first);
    hull = hull.joinedWith({call == EventId::None ? start : std::min(start, trace.event(call).start),
                            part.lane.end(part.events.last - 1)});
  }
  if (hull.end >= hull.start) hull.start = std::max(hull.start, events.time().start);
  return hull;
}

TimeRange hullOf(const TraceSet& traces, const std::vector<ScopedEvents>& scope, bool isOfRanges) {
  TimeRange hull = kNoTime;
  for (const ScopedEvents& events : scope) {
    TimeRange own = isOfRanges ? kNoTime : launchingOf(events);
    for (const TimeRange window : isOfRanges ? std::span(events.windows()) : std::span<const TimeRange>()) {
      if (!window.empty()) own = own.joinedWith(window);
    }
    if (own.end >= own.start) hull = hull.joinedWith(traces.clock(events.id()).toShared(own));
  }
  return hull;
}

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

/// The longest stretch of `whole` in which no counters were measured.
TimeRange longestUnmeasured(const TraceSet& traces, const std::vector<ScopedEvents>& scope, TimeRange whole) {
  std::vector<TimeRange> spans{{whole.end, whole.end}};
  for (const ScopedEvents& events : scope) {
    for (const TimeRange span :
         events.time().empty() ? std::span<const TimeRange>() : Measuring::of(events.trace()).spans()) {
      if (const TimeRange part = traces.clock(events.id()).toShared(span).clippedTo(whole); !part.empty())
        spans.push_back(part);
    }
  }
  if (spans.size() == 1) return whole;
  std::ranges::sort(spans, {}, &TimeRange::start);
  std::pair<std::int64_t, TimeRange> best{-1, {}};
  for (Time from = whole.start; const TimeRange span : spans) {
    if (const std::int64_t count = from < span.start ? eventsIn(traces, scope, {from, span.start}) : 0;
        count > best.first)
      best = {count, {from, span.start}};
    from = std::max(from, span.end);
  }
  return best.second;
}

}  // namespace

Duration GraphWindow::scaledUp(Duration part) const {
  if (!isSample()) return part;
  const double factor = steps > 0 ? static_cast<double>(allSteps) / static_cast<double>(steps)
                                  : whole.length().real() / std::max(time.length().real(), 1.0);
  return {std::llround(part.real() * factor)};
}

GraphWindow windowOf(const TraceSet& traces, const Scope& scope, GraphSize size, const Job& job) {
  const std::vector<ScopedEvents> events = resolveScope(traces, scope, job);
  const bool isOfRanges = scope.range || scope.rangeName;
  TimeRange whole = hullOf(traces, events, isOfRanges);
  // A run without work on a GPU is all the host's.
  if (whole.end < whole.start) whole = scope.isWhole() ? traces.extent() : TimeRange();

  const Steps steps = findSteps(traces, scope.side, job);
  const ClockMap& clock = traces.clock(steps.trace);
  const auto startingIn = [&](std::span<const Step> some, TimeRange time) {
    // The first launch of a run comes a little after the start of its step.
    const auto from = [&](Time at) {
      return std::ranges::partition_point(
          some, [&](const Step& step) { return clock.toShared(step.span.start + step.span.length() / 2) < at; });
    };
    return std::span<const Step>(from(time.start), from(time.end));
  };
  GraphWindow window{whole, whole, 0, 0, isOfRanges};
  if (TimeRange rest = longestUnmeasured(traces, events, whole); rest != whole) {
    // Whole steps stand for the others. Without any, the rest must be nearly all.
    std::span<const Step> inside = startingIn(steps.all, rest);
    while (!inside.empty() && clock.toShared(inside.front().span.start) < rest.start) inside = inside.subspan(1);
    while (!inside.empty() && clock.toShared(inside.back().span.end) > rest.end && rest.end != whole.end)
      inside = inside.first(inside.size() - 1);
    if (!inside.empty())
      rest = {clock.toShared(inside.front().span.start),
              rest.end == whole.end ? rest.end : clock.toShared(inside.back().span.end)};
    const bool isEnough = !inside.empty() || 5 * eventsIn(traces, events, rest) >= 4 * eventsIn(traces, events, whole);
    window.counters = isEnough ? GraphWindow::Counters::LeftOut : GraphWindow::Counters::Throughout;
    if (isEnough) {
      window.time = rest;
      window.whole.start = whole.start = rest.start;
      window.endsWithRange = isOfRanges && rest.end == whole.end;
    }
  }
  window.allSteps = std::ssize(startingIn(steps.all, whole));
  const std::span<const Step> steady = startingIn(steps.steady(), whole);
  for (std::int64_t count = 0;
       (count = eventsIn(traces, events, window.time)) > indexOf(size) && window.time.length().ns > 1;) {
    const double share = 0.9 * indexOf(size) / static_cast<double>(count);
    const std::span<const Step> inside = startingIn(steady, window.time);
    if (const auto kept = static_cast<std::size_t>(share * static_cast<double>(inside.size())); kept > 0) {
      const std::span<const Step> middle = inside.subspan((inside.size() - kept) / 2, kept);
      window.time = clock.toShared(TimeRange{middle.front().span.start, middle.back().span.end}).clippedTo(window.time);
    } else {
      const Duration margin{std::max<std::int64_t>(std::llround(window.time.length().real() * (1 - share) / 2), 1)};
      window.time = {window.time.start + margin, window.time.end - margin};
    }
    window.endsWithRange = false;
  }
  window.events = static_cast<std::size_t>(eventsIn(traces, events, window.time));
  window.steps = std::ssize(startingIn(steps.all, window.time));
  return window;
}

}  // namespace warpline
