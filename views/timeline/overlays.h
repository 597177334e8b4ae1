#pragma once

#include <QPainter>

#include "views/timeline/hover.h"

// What is drawn over the cached frame. All of it is cheap, so that hovering never redraws a lane.

namespace warpline {

void paintBookmarks(QPainter& painter, const Session& session, const TimelineGeometry& geometry);
void paintTimeSelection(QPainter& painter, const Session& session, const TimelineGeometry& geometry);
/// Outlines the other selected events, and of two, marks the time between them.
void paintMeasure(QPainter& painter, const Session& session, const TimelineGeometry& geometry);
/// Outlines the selected event wherever it is shown, and links it to its partners or points the way to them.
void paintSelection(QPainter& painter, const Session& session, const TimelineGeometry& geometry);
/// The event under the pointer, and the pointer's time on the ruler.
void paintHover(QPainter& painter, const Session& session, const TimelineGeometry& geometry, QPointF pointer);
void paintTip(QPainter& painter, const std::vector<TipLine>& tip, QPointF pointer, QSize area);

}  // namespace warpline
