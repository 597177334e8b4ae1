#pragma once

#include <string>

#include "views/timeline/timeline_geometry.h"

namespace warpline {

/// The time under a point, or the start or end of an event within a few pixels of it. The events of the line under the
/// point count; on a line without any, or on the ruler, those of all lines in sight.
[[nodiscard]] Time snappedTimeAt(const Session& session, const TimelineGeometry& geometry, QPointF point);

/// What the ruler counts from. Where there is no selection or step, that is the trace's own 0, with no name.
struct RulerZero {
  Time time;
  std::string name;
};
[[nodiscard]] RulerZero rulerZeroOf(const Session& session);

}  // namespace warpline
