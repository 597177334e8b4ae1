#pragma once

#include <QAbstractScrollArea>
#include <QImage>

#include <optional>

#include "views/timeline/frame_painter.h"

namespace warpline {

/// The one widget that shows all rows. It turns input into calls on the session, keeps the last frame as an image,
/// and draws the overlays on top of that.
class TimelineView final : public QAbstractScrollArea {
  Q_OBJECT

 public:
  explicit TimelineView(Session& session);

  [[nodiscard]] TimelineGeometry layout() const;
  [[nodiscard]] Session& session() const { return session_; }
  [[nodiscard]] int headerWidth() const { return headerWidth_; }
  void setHeaderWidth(int width);

  /// What drawing has cost so far.
  struct Effort {
    int frames = 0;
    /// The cells and events that were read.
    std::size_t work = 0;
  };
  [[nodiscard]] Effort effort() const { return effort_; }

 Q_SIGNALS:
  /// The time area has moved or changed its width.
  void laidOut();
  /// The current line, and the selection if an event was hit, are what the menu is about.
  void menuWanted(QPoint globalPosition, bool isOnEvent);

 protected:
  bool viewportEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  enum class Drag : std::uint8_t { Pan, SelectTime, MoveRow, ResizeRow, ResizeHeader };
  struct Press {
    Drag drag;
    QPointF point;
    Time time;
    int lineHeight = 0;
    bool hasMoved = false;
  };

  void redraw();
  void syncScrollBars();
  void followTimeBar(int action);
  void setPointer(std::optional<QPointF> pointer);
  [[nodiscard]] Drag dragAt(QPointF point) const;
  void drag(Press& press, QPointF point, Qt::KeyboardModifiers modifiers);
  void click(QPointF point, Qt::KeyboardModifiers modifiers);
  /// Shift turns the snapping off.
  [[nodiscard]] Time selectedTimeAt(QPointF point, Qt::KeyboardModifiers modifiers) const;
  void bringMatchIntoView();
  void paintOverlays(QPainter& painter, const TimelineGeometry& geometry);
  [[nodiscard]] const Line* dropTarget(const TimelineGeometry& geometry, QPointF point) const;

  Session& session_;
  FramePainter painter_;
  QImage frame_;
  bool isFrameStale_ = true;
  Effort effort_;
  int headerWidth_ = 250;
  std::optional<QPointF> pointer_;
  std::optional<Press> press_;
  /// Those of the last search that was brought into view.
  std::weak_ptr<const Matches> shownMatches_;
};

}  // namespace warpline
