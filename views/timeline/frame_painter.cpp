#include "views/timeline/frame_painter.h"

#include <numeric>

#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/rows/line_text.h"
#include "views/theme/cause_colors.h"
#include "views/theme/small_parts.h"
#include "views/timeline/measure.h"

namespace warpline {
namespace {

constexpr int kTitleHeight = 24;
constexpr int kIdleBarHeight = 4;

/// The values that a counter's row spans from bottom to top.
ValueSpan scaleOf(const Counter& counter) {
  ValueSpan scale = counter.spanOf({0, counter.size()});
  scale.include(0);
  if (counter.unit() == CounterUnit::Percent) scale.include(100);
  if (scale.lowest == scale.highest) scale.include(1);
  return scale;
}

void paintRulerLabels(QPainter& painter, const TimelineGeometry& geometry, const Ruler& ruler) {
  constexpr int kRuler = TimelineGeometry::kRulerHeight;
  const int left = geometry.headerWidth();
  painter.setFont(uiFont(-1));
  painter.setPen(QColor(currentTheme().dimText));
  painter.drawText(QRect(0, 0, left - 10, kRuler), Qt::AlignRight | Qt::AlignVCenter, toQt(ruler.base));
  for (const Ruler::Tick& tick : ruler.ticks) {
    const auto x = static_cast<int>(std::round(geometry.xOf(tick.time)));
    if (x >= left - 4) painter.drawText(QRect(x + 5, 0, 200, kRuler), Qt::AlignVCenter, toQt(tick.label));
  }
}

}  // namespace

std::optional<RowKind> FramePainter::kindOf(const Line& line) const {
  if (line.key.role != LineRole::Row) return std::nullopt;
  return session_.traces()[line.key.row.trace].row(line.key.row.row).kind;
}

bool FramePainter::isHeading(const Line& line) const {
  return (kindOf(line) == RowKind::Gpu || kindOf(line) == RowKind::Process) && line.lanes.size() == 0;
}

bool FramePainter::isNested(const Line& line) const {
  return line.key.role == LineRole::Projection || (kindOf(line) && infoOf(*kindOf(line)).packing == Packing::Nested);
}

std::vector<LanePainter::Placed> FramePainter::lanesOf(const TimelineGeometry& geometry) const {
  std::vector<LanePainter::Placed> placed;
  for (const Line* line : geometry.visibleLines()) {
    const IndexRange lanes = geometry.visibleLanes(*line);
    const bool showsOwnWork = line->key.role == LineRole::Row && line->lanes.size() > 0 &&
                              line->lanes.columns == session_.extraLanes().ownWorkColumnsOf(line->key.row.trace);
    for (std::uint32_t lane = lanes.first; lane < lanes.last; ++lane) {
      placed.push_back({line->key.row.trace, line->lanes[lane], geometry.laneBox(*line, lane), geometry.clipOf(*line),
                        isNested(*line) && lane % 2 == 1, showsOwnWork});
    }
  }
  return placed;
}

void FramePainter::paint(QImage& image, const TimelineGeometry& geometry) {
  const std::vector<const Line*> lines = geometry.visibleLines();
  const RulerZero zero = rulerZeroOf(session_);
  Ruler ruler = rulerFor(session_.viewport(), zero.time);
  if (!zero.name.empty()) ruler.base = "From " + zero.name + (ruler.base.empty() ? "" : ", " + ruler.base);
  lanes_.paint(image, backgroundOf(geometry, ruler), lanesOf(geometry));
  QPainter painter(&image);
  paintRulerLabels(painter, geometry, ruler);
  seenCauses_.reset();
  std::vector<RowRef> gpus;
  for (const Line* line : lines) {
    if (kindOf(*line) == RowKind::Counter) paintCounter(image, geometry, *line);
    if (line->key.role == LineRole::Idle) {
      gpus.push_back(line->key.row);
      paintIdle(image, painter, geometry, *line);
    }
  }
  idle_.prepare(gpus);
  lanes_.paintWaits(painter);
  lanes_.paintLabels(painter);
  const auto withLegend = std::ranges::find_if(
      lines, [this](const Line* line) { return kindOf(*line) == RowKind::Gpu && isHeading(*line); });
  for (auto line = lines.begin(); line != lines.end(); ++line)
    paintHeader(painter, geometry, **line, line == withLegend);

  const Theme& theme = currentTheme();
  painter.setClipping(false);

  if (geometry.scrolledTop() > TimelineGeometry::kRulerHeight)
    painter.fillRect(0, geometry.scrolledTop() - 1, geometry.size().width(), 1, QColor(theme.neutral));
  if (!lines.empty()) return;
  painter.setPen(QColor(theme.dimText));
  painter.setFont(uiFont());
  painter.drawText(QRect(QPoint(geometry.headerWidth(), 0), QPoint(geometry.size().width(), geometry.size().height())),
                   Qt::AlignCenter,
                   session_.rows().filter().isEmpty()
                       ? "The trace holds no events. The Diagnostics tab says why that may be."
                       : "No row has this name or id.");
}

std::vector<LanePainter::Fill> FramePainter::backgroundOf(const TimelineGeometry& geometry, const Ruler& ruler) const {
  const Theme& theme = currentTheme();
  const int left = geometry.headerWidth();
  const int width = geometry.size().width();
  const int height = geometry.size().height();
  constexpr int kRuler = TimelineGeometry::kRulerHeight;
  // With a fractional scale, the image may be a pixel larger than the view.
  std::vector<LanePainter::Fill> fills{{{0, 0, width + 1, height + 1}, theme.canvas}};
  const auto addInTime = [&](QRect box, QRgb color) {
    fills.push_back({box & QRect(left, 0, width - left, height), color});
  };
  // Time outside the recording is no idle time.
  const TimeRange extent = session_.traces().extent();
  const auto edge = [&](Time time) { return static_cast<int>(std::clamp(geometry.xOf(time), 0.0, 1.0 * width)); };
  const QRgb outside = mix(theme.canvas, theme.panel, 0.7);
  addInTime({0, kRuler, edge(extent.start), height}, outside);
  addInTime({edge(extent.end) + 1, kRuler, width, height}, outside);
  for (const Ruler::Tick& tick : ruler.ticks) {
    const auto x = static_cast<int>(std::round(geometry.xOf(tick.time)));
    addInTime({x, kRuler, 1, height}, theme.grid);
    addInTime({x, 5, 1, kRuler - 5}, theme.border);
  }
  fills.push_back({{0, kRuler - 1, width, 1}, theme.border});
  fills.push_back({{left - 1, 0, 1, height}, theme.border});
  for (const Line* line : geometry.visibleLines()) {
    if (isHeading(*line) || line->unfolded > line->unfoldedAtFirst)
      fills.push_back({geometry.clipOf(*line), theme.panel});
    if (kindOf(*line) == RowKind::Gpu && !isHeading(*line))
      fills.push_back(
          {QRect(0, geometry.topOf(*line) + line->height - 1, width, 1) & geometry.clipOf(*line), theme.border});
  }
  return fills;
}

void FramePainter::paintHeader(QPainter& painter, const TimelineGeometry& geometry, const Line& line,
                               bool hasLegend) const {
  const Theme& theme = currentTheme();
  const std::optional<RowKind> kind = kindOf(line);
  const bool isPrimary = kind == RowKind::Gpu || kind == RowKind::Process || kind == RowKind::Context ||
                         kind == RowKind::Thread || line.isPinned;
  const int top = geometry.topOf(line);
  const int height = line.height <= 34 ? line.height : kTitleHeight;
  painter.setClipRect(geometry.clipOf(line));
  int left = TimelineGeometry::titleLeft(line);
  if (line.expander != Expander::None)
    drawExpander(painter, {left - 9.0, top + height / 2.0}, line.expander == Expander::Open,
                 isPrimary ? theme.text : theme.dimText);
  if (line.key.role == LineRole::Kernel) {
    drawRounded(painter, {left - 14.0, top + height / 2.0 - 4.5, 9, 9},
                session_.colors().ofTypical(line.key.row.trace, line.key.kernel));
  }
  if (line.key.role >= LineRole::Fold) left -= 12;
  if (line.key.role == LineRole::Row && std::ranges::count(session_.request().scope.rows, line.key.row) > 0) {
    painter.fillRect(0, top + 1, 3, line.height - 2, QColor(theme.accent));
  }

  QRect box(left, top, geometry.headerWidth() - left - 8, height);
  painter.setFont(uiFont(-2));
  painter.setPen(QColor(theme.dimText));
  const QString note = toQt(noteOf(session_.traces(), session_.extraLanes(), line));
  // A heading has no events, so its name and note may run on over the time area.
  if (isHeading(line)) box.setRight(geometry.size().width() - 10);
  painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter,
                   isHeading(line) && note.endsWith('%') ? note + " of kernel time" : note);
  if (kind == RowKind::Counter) {
    const Counter counter = session_.traces()[line.key.row.trace].counterOf(line.key.row.row);
    const QString scale = toQt(formatCounterValue(scaleOf(counter).highest, counter.unit()));
    const QRect tag(geometry.headerWidth(), top + 1, painter.fontMetrics().horizontalAdvance(scale) + 10, 14);
    painter.fillRect(tag, QColor(theme.canvas));
    painter.drawText(tag, Qt::AlignCenter, scale);
  }
  if (!note.isEmpty()) box.setWidth(box.width() - painter.fontMetrics().horizontalAdvance(note) - 6);
  painter.setFont(uiFont(isPrimary ? 0 : -1, isHeading(line) ? QFont::DemiBold : QFont::Normal));
  const bool isExcluded =
      line.key.role == LineRole::Row && std::ranges::count(session_.request().scope.excludedRows, line.key.row) > 0;
  QFont font = painter.font();
  font.setStrikeOut(isExcluded);
  painter.setFont(font);
  painter.setPen(QColor(isPrimary ? theme.text : mix(theme.dimText, theme.text, 0.45)));
  const QString title = toQt(titleOf(session_.traces(), session_.rows().choices(), line));

  painter.drawText(box, Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(
                       title, line.key.role == LineRole::Kernel ? Qt::ElideMiddle : Qt::ElideRight, box.width()));

  if (hasLegend) {
    box.setLeft(std::max(box.left() + painter.fontMetrics().horizontalAdvance(title) + 24, geometry.headerWidth() + 6));
    paintIdleLegend(painter, box.adjusted(0, 0, -12, 0));
  }
  painter.setFont(uiFont());
  painter.setPen(QColor(theme.accent));
  for (const TimelineGeometry::Link& link : geometry.linksOf(line))
    painter.drawText(link.box, Qt::AlignCenter, link.text);
}

void FramePainter::paintIdleLegend(QPainter& painter, QRect box) const {
  if (seenCauses_.none()) return;
  painter.setFont(uiFont(-2));
  painter.setPen(QColor(currentTheme().dimText));
  const auto write = [&](const QString& text, std::optional<QRgb> color) {
    const int swatch = color ? 13 : 0;
    const int width = swatch + painter.fontMetrics().horizontalAdvance(text);
    if (width > box.width()) return;
    if (color)
      drawRounded(painter, {1.0 * box.left(), box.top() + box.height() / 2.0 - 2, 10, kIdleBarHeight}, *color, 0);
    painter.drawText(box.adjusted(swatch, 0, 0, 0), Qt::AlignVCenter, text);
    box.setLeft(box.left() + width + 10);
  };
  write("Idle causes:", std::nullopt);
  for (const IdleCauseInfo& info : kIdleCauses) {
    if (seenCauses_.test(indexOf(info.cause))) write(toQt(info.key), colorOf(info.cause));
  }
}

/// Idle time is underlined, so that it cannot be taken for work. A column has the color of its leading cause, and the
/// more of it is idle, the stronger that is.
void FramePainter::paintIdle(QImage& image, QPainter& painter, const TimelineGeometry& geometry, const Line& line) {
  const double ratio = image.devicePixelRatio();
  const auto device = [ratio](double logical) { return static_cast<int>(std::lround(logical * ratio)); };
  const Viewport& viewport = session_.viewport();
  std::array<QRgb, kIdleCauses.size()> colors{};
  for (const IdleCauseInfo& info : kIdleCauses)
    colors.at(indexOf(info.cause)) =
        mix(colorOf(info.cause), currentTheme().canvas, session_.highlight() != nullptr ? kDimming : 0);
  // Stretches that one cause has wholly, which get its name.
  std::vector<std::pair<std::size_t, QRect>> runs;
  const int top = geometry.topOf(line);
  const int barTop = top + line.height - kIdleBarHeight - 1;
  strip_.begin(device(viewport.width), device(kIdleBarHeight));
  const IdlePictures::Reader reader = idle_.readerOf(line.key.row);
  Time next = viewport.timeAt(0);
  for (int x = 0, right = 0; x < viewport.width; ++x) {
    const Time from = std::exchange(next, viewport.timeAt(x + 1));
    const int left = std::exchange(right, ratio == 1 ? x + 1 : device(x + 1));
    const IdlePicture::Shares shares = reader.sharesOf({from, std::max(next, from + Duration{1})});
    const float total = std::accumulate(shares.begin(), shares.end(), 0.0F);
    if (total < 1e-6F) continue;
    const auto leader = static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin());
    seenCauses_.set(leader);
    strip_.setBar(left, right, strip_.height(),
                  mix(currentTheme().canvas, colors.at(leader), std::lerp(0.25, 1.0, std::min<double>(total, 1))));
    if (shares.at(leader) < 0.98F) continue;
    const QRect column(geometry.headerWidth() + x, top, 1, barTop - top);
    if (runs.empty() || runs.back().first != leader || runs.back().second.right() + 1 != column.left())
      runs.emplace_back(leader, column);
    runs.back().second |= column;
  }
  const QRect clip = geometry.clipOf(line);
  strip_.blit(Scanlines(image).between(device(clip.top()), device(clip.bottom() + 1)),
              {device(geometry.headerWidth()), device(barTop)});
  painter.setClipRect(clip);
  painter.setFont(uiFont(-2));
  painter.setPen(QColor(currentTheme().dimText));
  for (const auto& [cause, box] : runs) {
    const QString title = toQt(kIdleCauses.at(cause).key);
    if (box.width() < 30 || box.width() < painter.fontMetrics().horizontalAdvance(title) + 8 || box.height() < 12)
      continue;
    painter.drawText(box.adjusted(2, 0, 0, 0), Qt::AlignBottom, title);
  }
  painter.setClipping(false);
}

/// Each column is solid up to its lowest value and bright from there to its highest, so a spike survives any zoom.
void FramePainter::paintCounter(QImage& image, const TimelineGeometry& geometry, const Line& line) {
  const Theme& theme = currentTheme();
  const Counter counter = session_.traces()[line.key.row.trace].counterOf(line.key.row.row);
  const ClockMap& clock = session_.traces().clock(line.key.row.trace);
  const Time end = clock.toShared(session_.traces()[line.key.row.trace].facts().extent.end);
  const ValueSpan scale = scaleOf(counter);
  const double ratio = image.devicePixelRatio();
  const auto device = [ratio](double logical) { return static_cast<int>(std::lround(logical * ratio)); };
  const Viewport& viewport = session_.viewport();
  strip_.begin(device(viewport.width), device(line.height - 4));
  const auto heightOf = [&](double value) {
    return static_cast<int>(std::lround((value / 2 - scale.lowest / 2) / (scale.highest / 2 - scale.lowest / 2) *
                                        (strip_.height() - ratio)));
  };
  const QRgb fill = mix(theme.canvas, theme.accent, 0.2);
  const QRgb edge = mix(theme.canvas, theme.accent, session_.highlight() != nullptr ? 0.3 : 0.8);
  for (int x = 0; x < viewport.width && viewport.timeAt(x) <= end; ++x) {
    const Time from = viewport.timeAt(x);
    const ValueSpan values =
        counter.spanDuring(clock.toLocal({from, std::max(viewport.timeAt(x + 1), from + Duration{1})}));
    if (values.empty()) continue;
    const int top = std::min(heightOf(values.highest) + device(1), strip_.height());
    strip_.setBar(device(x), device(x + 1), top, fill, top - heightOf(values.lowest), edge);
  }
  const QRect clip = geometry.clipOf(line);
  strip_.blit(Scanlines(image).between(device(clip.top()), device(clip.bottom() + 1)),
              {device(geometry.headerWidth()), device(geometry.topOf(line) + 2)});
}

}  // namespace warpline
