#include "views/timeline/path_overlay.h"

#include <algorithm>
#include <map>

#include "timeline/analysis/replay/critical_path.h"
#include "views/session/session.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

/// Where the path runs on the line that stands for a stream or a thread.
double levelOf(const Session& session, const TimelineGeometry& geometry, RowRef row) {
  const Trace& trace = session.traces()[row.trace];
  for (const RowId child : trace.children(row.row)) {
    if (trace.row(child).kind == RowKind::Calls) row.row = child;
  }
  const Line* line = session.rows().nearestLine(row);
  const int bottom = geometry.size().height() - 1;
  return line == nullptr ? bottom
                         : std::clamp(geometry.topOf(*line) + line->height - 2, geometry.scrolledTop(),
                                      std::max(bottom, geometry.scrolledTop()));
}

}  // namespace

void paintCriticalPath(QPainter& painter, const Session& session, const TimelineGeometry& geometry) {
  if (session.highlight() == nullptr || !session.highlight()->path) return;
  std::span<const PathSegment> rest = session.highlight()->path->during(session.viewport().visible());
  const double left = geometry.headerWidth();
  const double right = geometry.size().width();
  const QColor color(currentTheme().caution);
  painter.setClipRect(QRectF(left, TimelineGeometry::kRulerHeight, right - left, geometry.size().height()));
  std::map<RowRef, double> levels;
  std::vector<QRectF> joins;
  std::optional<double> before;
  while (!rest.empty()) {
    const PathSegment& segment = rest.front();
    const double from = std::floor(std::clamp(geometry.xOf(segment.span.start), left - 2, right));
    const double to = std::max(std::floor(std::min(geometry.xOf(segment.span.end), right)), from + 1);
    // One segment stands for all that start in its pixel.
    rest = rest.subspan(1);
    rest = {
        std::ranges::partition_point(rest, [&](const PathSegment& next) { return geometry.xOf(next.span.end) < to; }),
        rest.end()};
    if (segment.row == RowId::None) continue;
    const auto [level, isNew] = levels.try_emplace({segment.event.trace, segment.row});
    if (isNew) level->second = levelOf(session, geometry, level->first);
    const double y = level->second;
    painter.fillRect(QRectF(from, y, to - from, 2), color);
    if (before && *before != y) joins.emplace_back(from, std::min(*before, y), 1, std::abs(*before - y) + 2);
    before = y;
  }
  // Joins that lie close together would hide the events.
  constexpr double kLeastSpacing = 6;
  QColor faint = color;
  faint.setAlphaF(static_cast<float>(
      std::clamp((right - left) / kLeastSpacing / 4 / static_cast<double>(joins.size() + 1), 0.12, 0.9)));
  for (const QRectF& join : joins) painter.fillRect(join, faint);
}

}  // namespace warpline
