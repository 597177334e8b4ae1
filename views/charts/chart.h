#pragma once

#include <QWidget>

#include <functional>
#include <optional>
#include <vector>

#include "timeline/model/counter.h"

namespace warpline {

struct Axis {
  struct Tick {
    double value = 0;
    QString label;
  };

  double lowest = 0;
  double highest = 1;
  std::vector<Tick> ticks;
};

struct ChartData {
  /// A rectangle in the axes' units. A color of 0 is the chart's.
  struct Box {
    ValueSpan x;
    ValueSpan y;
    QRgb color = 0;
  };

  struct Dot {
    QPointF center;
    /// In pixels.
    double radius = 3;
    QRgb color = 0;
  };

  Axis x;
  Axis y;
  /// 0 for the theme's accent.
  QRgb color = 0;
  std::vector<QPointF> line;
  std::vector<Box> boxes;
  std::vector<Dot> dots;
  /// Boxes have a pixel between them.
  bool spacesBoxes = false;
  std::optional<QPointF> marker;
  /// A ring, for where the marker was at first.
  std::optional<QPointF> origin;
  std::optional<ValueSpan> selected;
  /// The plain text of a tooltip for a point.
  std::function<QString(QPointF)> describe;
};

/// The one chart of the program: a line, boxes and markers on two linear axes.
class Chart final : public QWidget {
  Q_OBJECT

 public:
  Chart(const QString& name, int height);

  void setData(ChartData data);
  [[nodiscard]] const ChartData& data() const { return data_; }
  /// From the axes' units to pixels.
  [[nodiscard]] QPointF toPixel(QPointF point) const;

 Q_SIGNALS:
  /// While the button is down, in the axes' units: where it was pressed and where the pointer is.
  void dragged(QPointF from, QPointF to);
  /// The arrow keys, as -1 or 1 on one axis.
  void stepped(QPoint step, bool extends);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  [[nodiscard]] QRectF plot() const;
  [[nodiscard]] QPointF fromPixel(QPointF pixel) const;
  void paintAxes(QPainter& painter) const;

  ChartData data_;
  int leftMargin_ = 0;
  QPointF pressed_;
};

}  // namespace warpline
