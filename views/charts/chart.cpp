#include "views/charts/chart.h"

#include <QMouseEvent>
#include <QToolTip>

#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr int kLabelHeight = 15;
constexpr int kMargin = 6;

double shareOf(const Axis& axis, double value) {
  return axis.highest > axis.lowest ? (value - axis.lowest) / (axis.highest - axis.lowest) : 0.5;
}

}  // namespace

Chart::Chart(const QString& name, int height) {
  setObjectName(name);
  setAccessibleName(name);
  setFixedHeight(height);
  setMouseTracking(true);
  setFocusPolicy(Qt::TabFocus);
}

void Chart::setData(ChartData data) {
  data_ = std::move(data);
  leftMargin_ = 0;
  for (const Axis::Tick& tick : data_.y.ticks)
    leftMargin_ = std::max(leftMargin_, QFontMetrics(uiFont(-2)).horizontalAdvance(tick.label) + kMargin + 2);
  update();
}

QRectF Chart::plot() const {
  return QRectF(rect()).adjusted(leftMargin_ + 0.5, kMargin + 0.5, -kMargin - 0.5, -kLabelHeight - 3.5);
}

QPointF Chart::toPixel(QPointF point) const {
  const QRectF area = plot();
  return {area.left() + shareOf(data_.x, point.x()) * area.width(),
          area.bottom() - shareOf(data_.y, point.y()) * area.height()};
}

QPointF Chart::fromPixel(QPointF pixel) const {
  const QRectF area = plot();
  const auto along = [](const Axis& axis, double share) {
    return axis.lowest + std::clamp(share, 0.0, 1.0) * (axis.highest - axis.lowest);
  };
  return {along(data_.x, (pixel.x() - area.left()) / area.width()),
          along(data_.y, (area.bottom() - pixel.y()) / area.height())};
}

void Chart::paintAxes(QPainter& painter) const {
  const QRectF area = plot();
  const QColor grid(mix(currentTheme().panel, hasFocus() ? currentTheme().accent : currentTheme().border, 0.7));
  painter.setFont(uiFont(-2));
  painter.setPen(QColor(currentTheme().dimText));
  painter.fillRect(QRectF(area.left(), std::floor(area.bottom()), area.width(), 1), grid);
  for (const Axis::Tick& tick : data_.y.ticks) {
    const double y = std::floor(toPixel({0, tick.value}).y());
    painter.fillRect(QRectF(area.left(), y, area.width(), 1), grid);
    painter.drawText(QRectF(0, y - 8, leftMargin_ - kMargin, 16), Qt::AlignRight | Qt::AlignVCenter, tick.label);
  }
  double taken = -kMargin;
  for (const Axis::Tick& tick : data_.x.ticks) {
    const double length = painter.fontMetrics().horizontalAdvance(tick.label) + 2;
    const double left =
        std::max(std::min(toPixel({tick.value, 0}).x() - length / 2, width() - length), area.left() - kMargin);
    if (left < taken + 4 && &tick != data_.x.ticks.data()) continue;
    painter.drawText(QRectF(std::max(left, 0.0), height() - kLabelHeight, length, kLabelHeight), Qt::AlignCenter,
                     tick.label);
    taken = left + length;
  }
}

void Chart::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = currentTheme();
  const QRgb color = data_.color != 0 ? data_.color : theme.accent;
  QPainter painter(this);
  if (data_.selected) {
    painter.fillRect(
        QRectF(toPixel({data_.selected->lowest, data_.y.highest}), toPixel({data_.selected->highest, data_.y.lowest})),
        QColor(theme.selection));
  }
  paintAxes(painter);
  for (const ChartData::Box& box : data_.boxes) {
    const QPoint from = toPixel({box.x.lowest, box.y.highest}).toPoint();
    const QPoint to = toPixel({box.x.highest, box.y.lowest}).toPoint();
    const int height = std::max(to.y() - from.y(), 2);
    painter.fillRect(from.x(), to.y() - height, std::max(to.x() - from.x() - (data_.spacesBoxes ? 1 : 0), 1), height,
                     QColor(box.color != 0 ? box.color : color));
  }
  painter.setRenderHint(QPainter::Antialiasing);
  QPolygonF line;
  for (const QPointF& point : data_.line) line << toPixel(point);
  painter.setPen(QPen(QColor(color), 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.drawPolyline(line);
  painter.setPen(QPen(QColor(theme.panel), 1));
  for (const ChartData::Dot& dot : data_.dots) {
    painter.setBrush(QColor(dot.color != 0 ? dot.color : color));
    painter.drawEllipse(toPixel(dot.center), dot.radius, dot.radius);
  }
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(QColor(theme.text), 1.2));
  if (data_.origin) painter.drawEllipse(toPixel(*data_.origin), 3.5, 3.5);
  painter.setPen(QPen(QColor(theme.panel), 1.2));
  painter.setBrush(QColor(data_.line.empty() ? theme.text : theme.caution));
  if (data_.marker) painter.drawEllipse(toPixel(*data_.marker), 4.5, 4.5);
}

void Chart::mousePressEvent(QMouseEvent* event) {
  pressed_ = fromPixel(event->position());
  mouseMoveEvent(event);
}

void Chart::mouseMoveEvent(QMouseEvent* event) {
  const QPointF point = fromPixel(event->position());
  if (event->buttons().testFlag(Qt::LeftButton)) return Q_EMIT dragged(pressed_, point);
  if (data_.describe)
    QToolTip::showText(event->globalPosition().toPoint(), plainTip(data_.describe(point)), this, rect());
}

void Chart::keyPressEvent(QKeyEvent* event) {
  const auto axis = [event](Qt::Key less, Qt::Key more) {
    return static_cast<int>(event->key() == more) - static_cast<int>(event->key() == less);
  };
  const QPoint step(axis(Qt::Key_Left, Qt::Key_Right), axis(Qt::Key_Down, Qt::Key_Up));
  if (step.isNull()) return event->ignore();
  Q_EMIT stepped(step, event->modifiers().testFlag(Qt::ShiftModifier));
}

}  // namespace warpline
