#include "views/timeline/ruler.h"

#include "timeline/base/units.h"

namespace warpline {
namespace {

constexpr double kNarrowestTick = 84;

std::int64_t floorTo(std::int64_t value, std::int64_t unit) { return value - (value % unit + unit) % unit; }

}  // namespace

Ruler rulerFor(Viewport viewport, Time zero) {
  const Duration shift = zero - Time{};
  viewport.origin = viewport.origin - shift;
  const double least = kNarrowestTick * viewport.nsPerPixel;
  Duration decade{1};
  while (decade.real() * 5 < least) decade = decade * 10;
  Duration step = decade * 5;
  if (decade.real() * 2 >= least) step = decade.real() >= least ? decade : decade * 2;

  Duration unit{1};
  while (unit < kSecond && unit * 100 <= decade) unit = unit * 1000;
  const TimeRange visible = viewport.visible();
  const Duration baseStep = decade * 100;
  const bool isShort = unit == kSecond && std::abs(visible.start.ns) < (kSecond * 100'000).ns;
  const Time base{isShort || visible.contains({}) ? 0 : floorTo(visible.start.ns, baseStep.ns)};

  Ruler ruler;
  if (base != Time{}) ruler.base = formatInUnit({base.ns}, kSecond, baseStep) + " +";
  for (Time tick{floorTo(visible.start.ns, step.ns)}; tick <= visible.end; tick = tick + step) {
    ruler.ticks.push_back({tick + shift, formatInUnit(tick - base, unit, step)});
  }
  return ruler;
}

}  // namespace warpline
