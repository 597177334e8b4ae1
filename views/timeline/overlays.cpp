#include "views/timeline/overlays.h"

#include <fmt/format.h>

#include <QPainterPath>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/event_facts.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/theme/small_parts.h"
#include "views/timeline/measure.h"

namespace warpline {
namespace {

constexpr int kRuler = TimelineGeometry::kRulerHeight;
constexpr int kTagHeight = 18;
constexpr std::size_t kMostLinks = 300;

QRect timeArea(const TimelineGeometry& geometry, int top = kRuler) {
  return {QPoint(geometry.headerWidth(), top), QPoint(geometry.size().width() - 1, geometry.size().height() - 1)};
}

QColor translucent(QRgb color, int alpha) { return {qRed(color), qGreen(color), qBlue(color), alpha}; }

/// A small label about `center`, moved to lie within `area`.
void paintTag(QPainter& painter, const QString& text, QPointF center, const QRectF& area, QRgb fill, QRgb ink) {
  painter.setFont(uiFont(-1));
  QRectF box(0, 0, painter.fontMetrics().horizontalAdvance(text) + 12, kTagHeight);
  box.moveCenter(center);
  box.moveLeft(std::round(std::max(std::min(box.left(), area.right() - box.width() - 2), area.left() + 2)));
  box.moveTop(std::round(std::max(std::min(box.top(), area.bottom() - box.height() - 2), area.top() + 2)));
  drawRounded(painter, box, fill, 4);
  painter.setPen(QColor(ink));
  painter.drawText(box, Qt::AlignCenter, text);
}

void outline(QPainter& painter, const QRectF& box, const QPen& pen) {
  painter.setPen(pen);
  painter.setBrush(Qt::NoBrush);
  painter.drawRoundedRect(box.width() < 4 ? box.adjusted(-2, -0.5, 2, 0.5) : box.adjusted(0, 0, -0.5, 0), 2, 2);
}

/// Looking in other lines would read their events, which may be on disk.
bool mayShow(const Trace& trace, const Line& line, EventId event) {
  if (line.key.role == LineRole::Projection) return trace.row(trace.rowOf(event)).kind == RowKind::Ranges;
  RowId row = trace.rowOf(event);
  while (row != line.key.row.row && row != kRootRow) row = trace.row(row).parent;
  return row == line.key.row.row;
}

/// Where an event is on a line, if that line shows it.
std::optional<QRectF> boxOn(const Session& session, const TimelineGeometry& geometry, const Line& line,
                            const Selection& shown) {
  if (line.lanes.size() == 0 || line.key.row.trace != shown.event.trace) return std::nullopt;
  if (!mayShow(session.traces()[shown.event.trace], line, shown.event.event)) return std::nullopt;
  const Time start = line.key.role == LineRole::Projection
                         ? session.traces().clock(shown.event.trace).toLocal(shown.span.start)
                         : session.traces().event(shown.event).start;
  const std::optional<LanePosition> position = findInLanes(line.lanes, shown.event.event, start);
  if (!position) return std::nullopt;
  return geometry.eventBox(
      line, position->lane,
      session.traces().clock(shown.event.trace).toShared(line.lanes[position->lane].span(position->index)));
}

/// Where a link meets an event.
struct Anchor {
  QRectF box;
  /// Its row is folded, closed or hidden, so `box` is on the line that stands for it.
  bool isAway = false;
};

Anchor anchorOf(const Session& session, const TimelineGeometry& geometry, EventRef event, const Line* line) {
  const TimeRange span = session.traces().spanOf(event);
  const double x = std::clamp(geometry.xOf(span.start), -1e4, 1e4 + geometry.size().width());
  if (line == nullptr) return {{x, geometry.size().height() + 10.0, 1, 1}, true};
  if (const std::optional<QRectF> box = boxOn(session, geometry, *line, {event, span})) return {*box};
  return {{x, geometry.topOf(*line) + line->height / 2.0, 1, 1}, true};
}

void paintLink(QPainter& painter, const QRectF& from, const QRectF& to, const QRectF& area) {
  if (area.isEmpty()) return;
  const bool goesUp = to.center().y() < from.center().y();
  const auto within = [&](double x, double y) {
    return QPointF(std::clamp(x, area.left(), area.right()), std::clamp(y, area.top(), area.bottom()));
  };
  const QPointF start = within(from.left(), goesUp ? from.top() : from.bottom());
  const QPointF end = within(to.left(), goesUp ? to.bottom() : to.top());
  QPainterPath path(start);
  const double middle = (start.y() + end.y()) / 2;
  path.cubicTo({start.x(), middle}, {end.x(), middle}, end);
  painter.strokePath(path, QPen(QColor(currentTheme().text), 1.2));
  drawRounded(painter, {end - QPointF(2.5, 2.5), QSizeF(5, 5)}, currentTheme().text);
}

/// A stretch of the time area without events, near the height `y`: a heading, or else the ruler.
QRectF freeStripNear(const Session& session, const TimelineGeometry& geometry, double y) {
  QRect nearest(0, 0, geometry.size().width(), kRuler);
  for (const Line* line : geometry.visibleLines()) {
    if (line->key.role != LineRole::Row || line->lanes.size() > 0) continue;
    const RowKind kind = session.traces()[line->key.row.trace].row(line->key.row.row).kind;
    const QRect strip = geometry.clipOf(*line);
    const bool isFree = (kind == RowKind::Process || kind == RowKind::Thread || kind == RowKind::Context) &&
                        strip.height() == line->height && strip.height() >= kTagHeight;
    if (isFree && (nearest.top() == 0 || std::abs(strip.center().y() - y) < std::abs(nearest.center().y() - y)))
      nearest = strip;
  }
  return nearest & timeArea(geometry, 0);
}

/// Says where the selected event's partner is, unless that is in sight.
void pointToPartner(QPainter& painter, const Session& session, const TimelineGeometry& geometry, const Anchor& anchor,
                    EventRef partner) {
  const QRect area = timeArea(geometry);
  const QRectF box = anchor.box;
  const bool isInSight = !anchor.isAway && box.center().y() >= area.top() && box.center().y() <= area.bottom() &&
                         box.right() >= area.left() && box.left() <= area.right();
  if (isInSight) return;
  const Duration apart = session.traces().spanOf(partner).start - session.selection()->span.start;
  const std::string text =
      fmt::format("{} {}, {} {}. Press L to go there.",
                  session.traces().kindOf(partner) == EventKind::Call ? "Launched by" : "It launched",
                  oneLine(labelOf(session.traces()[partner.trace], session.traces().event(partner)), 32),
                  formatDuration(std::abs(apart.real())), apart.ns < 0 ? "earlier" : "later");
  const QRectF strip = freeStripNear(session, geometry, box.center().y());
  painter.setClipRect(strip);
  paintTag(painter, toQt(text), {box.left(), strip.center().y()}, strip.adjusted(0, -2, 0, 2), currentTheme().border,
           currentTheme().text);
}

}  // namespace

void paintBookmarks(QPainter& painter, const Session& session, const TimelineGeometry& geometry) {
  const QRgb color = currentTheme().caution;
  const QRect area = timeArea(geometry, 0);
  painter.setClipRect(area);
  for (const Bookmark& bookmark : session.bookmarks()) {
    const double left = geometry.xOf(bookmark.span.start);
    const double right = geometry.xOf(bookmark.span.end);
    if (right < area.left() || left > area.right()) continue;
    const double from = std::max(left, area.left() - 2.0);
    painter.fillRect(QRectF(from, kRuler - 3, std::max(std::min(right, area.right() + 2.0) - from, 2.0), 3),
                     QColor(color));
    painter.fillRect(QRectF(std::round(from), kRuler, 1, area.height()), translucent(color, 110));
    const QString note = bookmark.note.empty() ? "Bookmark" : toQt(oneLine(bookmark.note, 36));
    const double width = QFontMetrics(uiFont(-1)).horizontalAdvance(note) + 12;
    paintTag(painter, note, {from + width / 2, 11}, area, color, currentTheme().canvas);
  }
}

void paintTimeSelection(QPainter& painter, const Session& session, const TimelineGeometry& geometry) {
  if (!session.timeSelection()) return;
  const Theme& theme = currentTheme();
  const QRectF area = timeArea(geometry, 0);
  const double left = std::max(geometry.xOf(session.timeSelection()->start), area.left() - 2);
  const double right = std::min(geometry.xOf(session.timeSelection()->end), area.right() + 2);
  if (right < left) return;
  painter.setClipRect(area);
  painter.fillRect(QRectF(left, 0, right - left, area.height()), translucent(theme.accent, 34));
  for (const double x : {left, right})
    painter.fillRect(QRectF(std::round(x), 0, 1, area.height()), QColor(theme.accent));
  paintTag(painter, toQt(formatDuration(session.timeSelection()->length())), {(left + right) / 2, 11}, area,
           theme.accent, theme.canvas);
}

void paintMeasure(QPainter& painter, const Session& session, const TimelineGeometry& geometry) {
  if (session.alsoSelected().empty()) return;
  const Theme& theme = currentTheme();
  const QRect area = timeArea(geometry, 0);
  const std::vector<Selection> events = session.selectedEvents();
  painter.setRenderHint(QPainter::Antialiasing);
  for (const Line* line : geometry.visibleLines()) {
    painter.setClipRect(geometry.clipOf(*line).adjusted(0, -1, 0, 1) & area);
    for (const Selection& one : session.alsoSelected()) {
      if (const std::optional<QRectF> box = boxOn(session, geometry, *line, one))
        outline(painter, *box, QPen(QColor(theme.text), 1.6));
    }
  }
  if (events.size() != 2) return;
  const Separation apart = separationOf(events[0].span, events[1].span);
  const double left = std::round(std::max(geometry.xOf(apart.span.start), area.left() - 2.0));
  const double right = std::round(std::min(geometry.xOf(apart.span.end), area.right() + 2.0));
  if (right < left) return;
  painter.setClipRect(area);
  for (const double x : {left, right})
    painter.fillRect(QRectF(x, kRuler / 2.0, 1, area.height()), translucent(theme.text, 130));
  painter.fillRect(QRectF(left, kRuler / 2.0 - 1, right - left + 1, 1), QColor(theme.text));
  paintTag(painter, toQt(formatDuration(apart.span.length()) + (apart.overlaps ? " of overlap" : " between")),
           {(left + right) / 2, 11}, area, theme.text, theme.canvas);
}

void paintSelection(QPainter& painter, const Session& session, const TimelineGeometry& geometry) {
  if (!session.selection()) return;
  const Selection& selection = *session.selection();
  const QRect area = timeArea(geometry);
  painter.setRenderHint(QPainter::Antialiasing);
  std::optional<QRectF> own;
  for (const Line* line : geometry.visibleLines()) {
    const std::optional<QRectF> box = boxOn(session, geometry, *line, selection);
    if (!box) continue;
    painter.setClipRect(geometry.clipOf(*line).adjusted(0, -1, 0, 1) & area);
    outline(painter, *box, QPen(QColor(currentTheme().text), 1.6));
    own = box;
  }

  const TraceId id = selection.event.trace;
  const Trace& trace = session.traces()[id];
  const std::vector<EventId> partners = partnersOf(trace, selection.event.event, kMostLinks);
  if (partners.empty() || !own || own->right() < area.left() || own->left() > area.right()) return;
  painter.setClipRect(area);
  std::map<std::pair<RowId, NameId>, const Line*> lines;
  std::optional<Anchor> first;
  for (const EventId partner : partners) {
    const auto [entry, isNew] = lines.try_emplace({trace.rowOf(partner), trace.nameOf(partner)});
    if (isNew) entry->second = session.rows().nearestLine(EventRef{id, partner});
    const Anchor anchor = anchorOf(session, geometry, {id, partner}, entry->second);
    if (!first) first = anchor;
    // A link runs from the call to the work, whichever of them is selected.
    const bool isCall = trace.kindOf(partner) == EventKind::Call;
    const bool isInView = anchor.box.right() >= area.left() && anchor.box.left() <= area.right();
    if (entry->second != nullptr && (isInView || partner == partners[0]))
      paintLink(painter, isCall ? anchor.box : *own, isCall ? *own : anchor.box, area);
    if (!anchor.isAway) outline(painter, anchor.box, QPen(translucent(currentTheme().text, 170), 1));
  }
  pointToPartner(painter, session, geometry, first.value(), {id, partners[0]});
}

void paintHover(QPainter& painter, const Session& session, const TimelineGeometry& geometry, QPointF pointer) {
  if (pointer.x() < geometry.headerWidth()) return;
  const Theme& theme = currentTheme();
  const QRect area = timeArea(geometry, 0);
  painter.setClipRect(area);
  painter.fillRect(QRectF(std::floor(pointer.x()), kRuler, 1, area.height()), translucent(theme.text, 36));
  if (const std::optional<Hit> hit = hitAt(session, geometry, pointer)) {
    const TimeRange span = session.traces()
                               .clock(hit->line->key.row.trace)
                               .toShared(hit->line->lanes[hit->position.lane].span(hit->position.index));
    painter.fillRect(geometry.eventBox(*hit->line, hit->position.lane, span) & geometry.clipOf(*hit->line),
                     translucent(theme.text, 46));
  }
  if (session.timeSelection()) return;
  // No more digits than a pixel can tell.
  Duration step{1};
  while (step.real() * 10 <= session.viewport().nsPerPixel) step = step * 10;
  paintTag(painter, toQt(formatInUnit(geometry.timeAt(pointer.x()) - rulerZeroOf(session).time, kSecond, step)),
           {pointer.x(), 11}, area, theme.border, theme.text);
}

void paintTip(QPainter& painter, const std::vector<TipLine>& tip, QPointF pointer, QSize area) {
  if (tip.empty()) return;
  constexpr int kLine = 18;
  constexpr int kPadding = 8;
  constexpr int kSwatch = 15;
  const Theme& theme = currentTheme();
  painter.setClipping(false);
  painter.setFont(uiFont(-1));
  const QFontMetrics metrics = painter.fontMetrics();
  int width = 0;
  for (const TipLine& line : tip) {
    width = std::max(width, (line.color != 0 ? kSwatch : 0) + metrics.horizontalAdvance(line.text) +
                                (line.value.isEmpty() ? 2 : 20 + metrics.horizontalAdvance(line.value)));
  }
  QRect box(pointer.toPoint() + QPoint(14, 18),
            QSize(width + 2 * kPadding, static_cast<int>(tip.size()) * kLine + kPadding));
  if (box.bottom() > area.height() - 2) box.moveTop(std::max(pointer.toPoint().y() - 12 - box.height(), 2));
  if (box.right() > area.width() - 2) box.moveLeft(std::max(area.width() - 2 - box.width(), 2));
  drawRounded(painter, box.adjusted(-1, -1, 1, 1), theme.neutral, 6);
  drawRounded(painter, box, theme.field, 5);
  QRect row(box.left() + kPadding, box.top() + kPadding / 2, width, kLine);
  for (const TipLine& line : tip) {
    if (line.color != 0) drawRounded(painter, {1.0 * row.left(), row.top() + 4.5, 9, 9}, line.color);
    painter.setPen(QColor(line.isDim ? theme.dimText : theme.text));
    painter.drawText(row.adjusted(line.color != 0 ? kSwatch : 0, 0, 0, 0), Qt::AlignVCenter, line.text);
    painter.drawText(row, Qt::AlignVCenter | Qt::AlignRight, line.value);
    row.translate(0, kLine);
  }
}

}  // namespace warpline
