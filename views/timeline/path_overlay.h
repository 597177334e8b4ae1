#pragma once

#include <QPainter>

#include "views/timeline/timeline_geometry.h"

namespace warpline {

/// Draws the highlighted critical path as one line, under its events and from row to row. The cost follows the width.
void paintCriticalPath(QPainter& painter, const Session& session, const TimelineGeometry& geometry);

}  // namespace warpline
