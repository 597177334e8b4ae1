#include "views/charts/split_bar.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

#include "views/common/qt_text.h"
#include "views/theme/event_colors.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {

SplitBar::SplitBar(const QString& name) {
  setObjectName(name);
  setAccessibleName(name);
  setFixedHeight(26);
  setMouseTracking(true);
  setCursor(Qt::PointingHandCursor);
}

void SplitBar::setParts(std::vector<Part> parts) {
  parts_ = std::move(parts);
  QStringList spoken;
  for (const Part& part : parts_) spoken << part.tip;
  setAccessibleDescription(spoken.join("; "));
  update();
}

void SplitBar::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setFont(uiFont(-1, QFont::Medium));
  double left = 0;
  for (const Part& part : parts_) {
    const QRectF box(left, 0, std::max(part.share * width() - 1.5, 1.0), height());
    left += part.share * width();
    drawRounded(painter, box, part.color, 3);
    const auto fitting = std::find_if(part.labels.begin(), part.labels.end(), [&](const QString& label) {
      return painter.fontMetrics().horizontalAdvance(label) + 14 <= box.width();
    });
    painter.setPen(takesDarkText(part.color) ? Qt::black : Qt::white);
    if (fitting != part.labels.end()) painter.drawText(box.adjusted(7, 0, 0, 0), Qt::AlignVCenter, *fitting);
  }
}

void SplitBar::mouseMoveEvent(QMouseEvent* event) {
  double right = 0;
  for (const Part& part : parts_) {
    right += part.share * width();
    if (event->position().x() < right)
      return QToolTip::showText(event->globalPosition().toPoint(), plainTip(part.tip), this, rect());
  }
}

void SplitBar::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton) Q_EMIT clicked();
}

}  // namespace warpline
