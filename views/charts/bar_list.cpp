#include "views/charts/bar_list.h"

#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr int kRowHeight = 19;

}  // namespace

BarList::BarList(const QString& name) {
  setObjectName(name);
  setAccessibleName(name);
}

void BarList::setBars(std::vector<Bar> bars) {
  bars_ = std::move(bars);
  QStringList spoken;
  for (const Bar& bar : bars_) spoken << bar.label + ": " + bar.figure;
  setAccessibleDescription(spoken.join("; "));
  setFixedHeight(static_cast<int>(bars_.size()) * kRowHeight);
  update();
}

void BarList::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setFont(uiFont(-1));
  int labelWidth = 0;
  int figureWidth = 24;
  for (const Bar& bar : bars_) {
    labelWidth = std::max(labelWidth, painter.fontMetrics().horizontalAdvance(bar.label));
    figureWidth = std::max(figureWidth, painter.fontMetrics().horizontalAdvance(bar.figure));
  }
  const double room = std::max(width() - labelWidth - figureWidth - 20, 0);
  QRect row(0, 0, width(), kRowHeight);
  for (const Bar& bar : bars_) {
    painter.setPen(QColor(currentTheme().dimText));
    painter.drawText(row, Qt::AlignVCenter, bar.label);
    painter.setPen(QColor(currentTheme().text));
    painter.drawText(row, Qt::AlignVCenter | Qt::AlignRight, bar.figure);
    double left = labelWidth + 10 + bar.indent * room;
    for (const Part& part : bar.parts) {
      const double length = std::clamp(part.share, 0.0, 1.0) * room;
      if (part.share > 0) drawRounded(painter, {left, row.top() + 4.5, std::max(length - 1, 2.0), 10}, part.color, 2);
      left += length;
    }
    row.translate(0, kRowHeight);
  }
}

}  // namespace warpline
