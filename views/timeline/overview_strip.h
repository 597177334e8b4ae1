#pragma once

#include <QImage>
#include <QWidget>

#include "views/timeline/lane_painter.h"

namespace warpline {

/// The GPUs' work over the whole trace, with the visible part as a window that can be dragged and resized, and a tick
/// for each step. Where the steps, or else all kernels, leave out a quarter of the trace or more, it spans just those
/// for as long as the view does.
class OverviewStrip final : public QWidget {
  Q_OBJECT

 public:
  explicit OverviewStrip(Session& session);

  /// Lines the strip up with the timeline's time area.
  void setTimeArea(int left, int width);
  [[nodiscard]] QRectF windowBox() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  enum class Grip : std::uint8_t { Middle, Start, End };

  [[nodiscard]] Viewport whole() const { return Viewport::showing(shown_, width_); }
  [[nodiscard]] Grip gripAt(double x) const;
  [[nodiscard]] std::vector<std::pair<TraceId, Lane>> chooseLanes() const;
  void chooseStretch();
  void drawWork();
  void drawStepTicks();

  Session& session_;
  TimeRange shown_;
  QString title_;
  QImage work_;
  int left_ = 0;
  int width_ = 1;
  Grip grip_ = Grip::Middle;
  Time grabbed_;
  TimeRange grabbedView_;
};

}  // namespace warpline
