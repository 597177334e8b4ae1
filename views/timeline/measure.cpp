#include "views/timeline/measure.h"

#include <algorithm>
#include <cmath>

namespace warpline {

Time snappedTimeAt(const Session& session, const TimelineGeometry& geometry, QPointF point) {
  constexpr double kSnapPixels = 6;
  const Line* under = geometry.lineAt(static_cast<int>(point.y()));
  const Time time = geometry.timeAt(point.x());
  Time best = time;
  double least = kSnapPixels;
  for (const Line* line : under != nullptr && under->lanes.size() > 0 ? std::vector{under} : geometry.visibleLines()) {
    const IndexRange lanes = geometry.visibleLanes(*line);
    for (std::uint32_t number = lanes.first; number < lanes.last; ++number) {
      const ClockMap& clock = session.traces().clock(line->key.row.trace);
      const Lane lane = line->lanes[number];
      const std::uint32_t next = lane.firstFrom(clock.toLocal(time));
      for (std::uint32_t i = next - std::min(next, 1U); i < std::min(next + 1, lane.size()); ++i) {
        for (const Time edge : {clock.toShared(lane.start(i)), clock.toShared(lane.end(i))}) {
          const double distance = std::abs(geometry.xOf(edge) - point.x());
          if (distance < least) best = edge;
          least = std::min(least, distance);
        }
      }
    }
  }
  return best;
}

RulerZero rulerZeroOf(const Session& session) {
  const std::optional<TimeRange> selected = session.selectedSpan();
  if (session.rulerOrigin() == RulerOrigin::Selection && selected) return {selected->start, "the selection"};
  const Steps* steps = session.steps();
  if (session.rulerOrigin() != RulerOrigin::Step || steps == nullptr || steps->all.empty()) return {};
  const TimeRange visible = session.viewport().visible();
  const Time within =
      selected && visible.contains(selected->start) ? selected->start : visible.start + visible.length() / 2;
  const ClockMap& clock = session.traces().clock(steps->trace);
  const auto later =
      std::ranges::upper_bound(steps->all, clock.toLocal(within), {}, [](const Step& step) { return step.span.start; });
  const std::ptrdiff_t number = std::max<std::ptrdiff_t>(later - steps->all.begin(), 1);
  return {clock.toShared(steps->all[static_cast<std::size_t>(number - 1)].span.start),
          "step " + std::to_string(number)};
}

}  // namespace warpline
