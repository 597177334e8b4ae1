#pragma once

#include <QPointF>
#include <QString>

#include <optional>
#include <vector>

#include "timeline/query/hit_test.h"
#include "views/timeline/idle_pictures.h"
#include "views/timeline/timeline_geometry.h"

namespace warpline {

/// The event at a point of the timeline.
struct Hit {
  const Line* line = nullptr;
  LanePosition position;
};

[[nodiscard]] std::optional<Hit> hitAt(const Session& session, const TimelineGeometry& geometry, QPointF point);

/// One line of a tooltip, as plain text.
struct TipLine {
  QString text;
  QString value;
  /// A swatch in front, unless 0.
  QRgb color = 0;
  bool isDim = false;
};

/// What to say about a point: an event, a crowded pixel, a counter's value, a header's whole title. May be empty.
[[nodiscard]] std::vector<TipLine> tipAt(const Session& session, const TimelineGeometry& geometry, QPointF point,
                                         NameTally& tally, const IdlePictures& idle);

}  // namespace warpline
