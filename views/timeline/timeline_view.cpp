#include "views/timeline/timeline_view.h"

#include <QApplication>
#include <QGestureEvent>
#include <QMouseEvent>
#include <QScrollBar>

#include <utility>

#include "views/session/navigation.h"
#include "views/timeline/measure.h"
#include "views/timeline/overlays.h"
#include "views/timeline/path_overlay.h"
#include "views/timeline/timeline_accessible.h"

namespace warpline {
namespace {

/// A scroll bar's int cannot hold time, so it holds shares of the trace.
constexpr double kTimeBarSteps = 1e9;
constexpr double kWheelNotch = 120;
constexpr int kPixelsPerNotch = 60;
constexpr int kGrip = 4;
constexpr int kNarrowestHeader = 120;
constexpr int kWidestHeader = 700;

/// With a pixel to spare on each side, so that a narrow gap can be hit.
TimeRange timeAround(const TimelineGeometry& geometry, QPointF point) {
  return {geometry.timeAt(point.x() - 1), geometry.timeAt(point.x() + 2) + Duration{1}};
}

}  // namespace

TimelineView::TimelineView(Session& session) : session_(session), painter_(session) {
  setObjectName("timeline");
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumHeight(120);
  // A bar that came and went would change the time under the pointer.
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  verticalScrollBar()->setSingleStep(kPixelsPerNotch / 3);
  viewport()->setMouseTracking(true);
  viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
  viewport()->grabGesture(Qt::PinchGesture);
  makeAccessible(*this);

  const auto forget = [this] { painter_.lanes().forget(); };
  const auto repaintOverlays = [this] { viewport()->update(); };
  connect(&session, &Session::tracesChanged, this, [this] {
    press_.reset();
    verticalScrollBar()->setValue(0);
  });
  connect(&session, &Session::tracesChanged, this, forget);
  connect(&session, &Session::colorsChanged, this, forget);
  connect(&session.extraLanes(), &ExtraLanes::changed, this, [this] { painter_.lanes().forgetLanes(); });
  connect(&session, &Session::colorsChanged, this, &TimelineView::redraw);
  connect(&session, &Session::requestChanged, this, &TimelineView::redraw);
  connect(&session.camera(), &Camera::changed, this, &TimelineView::redraw);
  connect(&session.rows(), &TimelineRows::changed, this, &TimelineView::redraw);
  connect(&session.highlighter(), &Highlighter::changed, this, &TimelineView::redraw);
  connect(&painter_.idle(), &IdlePictures::changed, this, &TimelineView::redraw);
  connect(&painter_.lanes().cold(), &ColdReader::finished, this, &TimelineView::redraw);
  for (const auto signal : {&Session::selectionChanged, &Session::timeSelectionChanged, &Session::stepsFound})
    connect(&session, signal, this,
            [this] { session_.rulerOrigin() == RulerOrigin::Trace ? viewport()->update() : redraw(); });
  connect(&session, &Session::rulerChanged, this, &TimelineView::redraw);
  connect(&session.highlighter(), &Highlighter::changed, this, &TimelineView::bringMatchIntoView);
  connect(&session.rows(), &TimelineRows::laneWanted, this, [this](std::uint32_t lane) {
    verticalScrollBar()->setValue(layout().scrollToShow(*session_.rows().current(), lane));
  });
  connect(&session, &Session::bookmarksChanged, this, repaintOverlays);
  connect(&session.rows(), &TimelineRows::filterChanged, this, [this] { verticalScrollBar()->setValue(0); });
  connect(&session.rows(), &TimelineRows::currentChanged, this, [this] {
    // A row that is clicked must not move from under the pointer.
    if (const Line* line = session_.rows().current(); line != nullptr && !press_)
      verticalScrollBar()->setValue(layout().scrollToShow(*line));
    viewport()->update();
  });
  connect(horizontalScrollBar(), &QScrollBar::actionTriggered, this, &TimelineView::followTimeBar);
  connect(horizontalScrollBar(), &QScrollBar::sliderReleased, this, &TimelineView::syncScrollBars);
}

TimelineGeometry TimelineView::layout() const {
  return {session_, viewport()->size(), headerWidth_, verticalScrollBar()->value()};
}

void TimelineView::setHeaderWidth(int width) {
  headerWidth_ = std::clamp(width, kNarrowestHeader, kWidestHeader);
  session_.camera().setWidth(viewport()->width() - headerWidth_);
  redraw();
  Q_EMIT laidOut();
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) {
  session_.rows().setRoom(viewport()->height() - TimelineGeometry::kRulerHeight);
  setHeaderWidth(headerWidth_);
}

/// While the user types, this pans and scrolls but opens no row.
void TimelineView::bringMatchIntoView() {
  const Highlight* highlight = session_.highlighter().isSearch() ? session_.highlight() : nullptr;
  if (highlight == nullptr || std::exchange(shownMatches_, highlight->matches).lock() == highlight->matches) return;
  const TraceSet& traces = session_.traces();
  const TimelineGeometry geometry = layout();
  const TimeRange visible = session_.viewport().visible();
  for (const Line* line : geometry.visibleLines()) {
    const IndexRange lanes = geometry.visibleLanes(*line);
    for (std::uint32_t number = lanes.first; number < lanes.last; ++number) {
      const Lane lane = line->lanes[number];
      const EventBits* bits = highlight->bitsFor(traces, line->key.row.trace, lane.columns());
      const IndexRange events = lane.touching(traces.clock(line->key.row.trace).toLocal(visible));
      if (bits != nullptr && bits->count({lane.offset() + events.first, lane.offset() + events.last}) > 0) return;
    }
  }
  const std::optional<EventRef> match = highlight->matches->step(traces, {visible.start}, Direction::Next);
  if (!match) return;
  session_.camera().reveal(traces.spanOf(*match));
  const Line* line = session_.rows().nearestLine(*match);
  if (line == nullptr) return;
  const std::optional<LanePosition> position = findInLanes(line->lanes, match->event, traces.event(*match).start);
  verticalScrollBar()->setValue(position ? geometry.scrollToShow(*line, position->lane) : geometry.scrollToShow(*line));
}

void TimelineView::redraw() {
  syncScrollBars();
  scrollContentsBy(0, 0);
}

void TimelineView::scrollContentsBy(int /*dx*/, int /*dy*/) {
  isFrameStale_ = true;
  viewport()->update();
}

void TimelineView::syncScrollBars() {
  const TimelineGeometry geometry = layout();
  verticalScrollBar()->setPageStep(viewport()->height() - geometry.scrolledTop());
  verticalScrollBar()->setRange(0, geometry.scrollRange());
  if (horizontalScrollBar()->isSliderDown()) return;
  const TimeRange extent = session_.camera().extent();
  const auto steps = [&](double nanoseconds) {
    return static_cast<int>(std::clamp(nanoseconds / std::max(extent.length().real(), 1.0), 0.0, 1.0) * kTimeBarSteps);
  };
  const int page = std::max(steps(session_.viewport().span()), 1);
  horizontalScrollBar()->setPageStep(page);
  horizontalScrollBar()->setRange(0, static_cast<int>(kTimeBarSteps) - page);
  horizontalScrollBar()->setValue(steps((session_.viewport().origin - extent.start).real()));
}

void TimelineView::followTimeBar(int action) {
  Camera& camera = session_.camera();
  const double width = session_.viewport().width;
  if (action == QAbstractSlider::SliderPageStepAdd || action == QAbstractSlider::SliderPageStepSub) {
    camera.panBy(action == QAbstractSlider::SliderPageStepAdd ? 0.9 * width : -0.9 * width);
  } else if (action == QAbstractSlider::SliderSingleStepAdd || action == QAbstractSlider::SliderSingleStepSub) {
    camera.panBy(action == QAbstractSlider::SliderSingleStepAdd ? kPixelsPerNotch : -kPixelsPerNotch);
  } else {
    const double share = horizontalScrollBar()->sliderPosition() / kTimeBarSteps;
    camera.panBy(session_.viewport().xOf(camera.extent().start +
                                         Duration{std::llround(share * camera.extent().length().real())}));
  }
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  try {
    const TimelineGeometry geometry = layout();
    const QSize size = (QSizeF(viewport()->size()) * devicePixelRatioF()).toSize();
    if (frame_.size() != size) {
      frame_ = QImage(size, QImage::Format_RGB32);
      isFrameStale_ = true;
    }
    if (std::exchange(isFrameStale_, false)) {
      frame_.setDevicePixelRatio(devicePixelRatioF());
      painter_.paint(frame_, geometry);
      effort_ = {effort_.frames + 1, effort_.work + painter_.lanes().takeWork()};
    }
    painter.drawImage(0, 0, frame_);
    paintOverlays(painter, geometry);
  } catch (const DamagedCache&) {
    painter.fillRect(viewport()->rect(), QColor(currentTheme().canvas));
    session_.background().reportFailure();
  }
}

void TimelineView::paintOverlays(QPainter& painter, const TimelineGeometry& geometry) {
  QColor accent(currentTheme().accent);
  const bool isDragging = press_ && press_->hasMoved;
  if (const Line* target = isDragging && pointer_ ? dropTarget(geometry, *pointer_) : nullptr) {
    painter.fillRect(0, geometry.topOf(*target) + (target < session_.rows().current() ? 0 : target->height) - 1,
                     geometry.size().width(), 2, accent);
  }
  accent.setAlpha(hasFocus() ? 44 : 22);
  for (const Line* line : geometry.visibleLines()) {
    if (session_.rows().isSelected(*line))
      painter.fillRect(geometry.clipOf(*line) & QRect(0, 0, headerWidth_ - 1, geometry.size().height()), accent);
  }
  paintCriticalPath(painter, session_, geometry);
  paintBookmarks(painter, session_, geometry);
  paintTimeSelection(painter, session_, geometry);
  // Finding what is under the pointer would wait for the disk.
  const bool hovers = !isDragging && !painter_.lanes().cold().isBehind();
  if (pointer_ && hovers) paintHover(painter, session_, geometry, *pointer_);
  paintSelection(painter, session_, geometry);
  paintMeasure(painter, session_, geometry);
  if (pointer_ && hovers)
    paintTip(painter, tipAt(session_, geometry, *pointer_, painter_.lanes().tally(), painter_.idle()), *pointer_,
             geometry.size());
}

bool TimelineView::viewportEvent(QEvent* event) {
  const auto zoomBy = [this](QPointF global, double factor) {
    const double x = viewport()->mapFromGlobal(global).x() - headerWidth_;
    if (factor > 0) session_.camera().zoomAt(std::max(x, 0.0), std::log(factor) / std::log(Camera::kZoomPerNotch));
    return true;
  };
  if (event->type() == QEvent::Leave) setPointer(std::nullopt);
  if (event->type() == QEvent::NativeGesture) {
    const auto* gesture = static_cast<QNativeGestureEvent*>(event);
    if (gesture->gestureType() == Qt::ZoomNativeGesture) return zoomBy(gesture->globalPosition(), 1 + gesture->value());
  }
  if (event->type() == QEvent::Gesture) {
    const auto* pinch = static_cast<QPinchGesture*>(static_cast<QGestureEvent*>(event)->gesture(Qt::PinchGesture));
    if (pinch != nullptr) return zoomBy(pinch->centerPoint(), pinch->scaleFactor());
  }
  return QAbstractScrollArea::viewportEvent(event);
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  const QPointF notches = QPointF(event->angleDelta()) / kWheelNotch;
  const QPointF pixels = event->pixelDelta().isNull() ? notches * kPixelsPerNotch : QPointF(event->pixelDelta());
  if (event->modifiers().testFlag(Qt::ControlModifier)) {
    session_.camera().zoomAt(std::max(event->position().x() - headerWidth_, 0.0), notches.y());
  } else if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(pixels.x()) > std::abs(pixels.y())) {
    session_.camera().panBy(-2 * (std::abs(pixels.x()) > std::abs(pixels.y()) ? pixels.x() : pixels.y()));
  } else {
    verticalScrollBar()->setValue(verticalScrollBar()->value() - qRound(pixels.y()));
  }
  event->accept();
}

void TimelineView::setPointer(std::optional<QPointF> pointer) {
  pointer_ = pointer;
  session_.camera().setPointer(pointer && pointer->x() >= headerWidth_ ? std::optional(pointer->x() - headerWidth_)
                                                                       : std::nullopt);
  viewport()->update();
}

TimelineView::Drag TimelineView::dragAt(QPointF point) const {
  if (point.x() >= headerWidth_) return Drag::SelectTime;
  if (point.x() >= headerWidth_ - 2 * kGrip) return Drag::ResizeHeader;
  const TimelineGeometry geometry = layout();
  const Line* line = geometry.lineAt(static_cast<int>(point.y()));
  const bool isOnEdge =
      line != nullptr && line->key.role < LineRole::Fold && point.y() >= geometry.topOf(*line) + line->height - kGrip;
  return isOnEdge ? Drag::ResizeRow : Drag::MoveRow;
}

const Line* TimelineView::dropTarget(const TimelineGeometry& geometry, QPointF point) const {
  const Line* moved = session_.rows().current();
  const Line* target = geometry.lineAt(static_cast<int>(point.y()));
  if (!press_ || press_->drag != Drag::MoveRow || moved == nullptr || target == nullptr) return nullptr;
  // Dropping on a sibling's child means that sibling.
  while (target->depth > moved->depth) --target;
  return target != moved && TimelineRows::areSiblings(session_.traces(), *moved, *target) ? target : nullptr;
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::BackButton) session_.camera().goBack();
  if (event->button() == Qt::ForwardButton) session_.camera().goForward();
  if (press_ || (event->button() != Qt::LeftButton && event->button() != Qt::MiddleButton)) return;
  const QPointF point = event->position();
  const Line* line = layout().lineAt(static_cast<int>(point.y()));
  press_ = {event->button() == Qt::MiddleButton ? Drag::Pan : dragAt(point), point,
            selectedTimeAt(point, event->modifiers()), line != nullptr ? line->height : 0};
  if (event->button() != Qt::LeftButton || line == nullptr) return;
  const Qt::KeyboardModifiers modifiers = point.x() < headerWidth_ ? event->modifiers() : Qt::NoModifier;
  if (modifiers.testFlag(Qt::ControlModifier)) return session_.rows().toggleSelected(*line);
  modifiers.testFlag(Qt::ShiftModifier) ? session_.rows().selectUpTo(*line) : session_.rows().setCurrent(line);
}

Time TimelineView::selectedTimeAt(QPointF point, Qt::KeyboardModifiers modifiers) const {
  point.setX(std::clamp<double>(point.x(), headerWidth_, std::max(viewport()->width(), headerWidth_)));
  return modifiers.testFlag(Qt::ShiftModifier) ? layout().timeAt(point.x()) : snappedTimeAt(session_, layout(), point);
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF point = event->position();
  if (event->buttons() == Qt::NoButton) press_.reset();
  setPointer(point);
  if (press_) return drag(*press_, point, event->modifiers());
  const Line* line = layout().lineAt(static_cast<int>(point.y()));
  const auto isUnder = [&](const TimelineGeometry::Link& link) { return link.box.contains(point.toPoint()); };
  Qt::CursorShape shape = line != nullptr && std::ranges::any_of(layout().linksOf(*line), isUnder)
                              ? Qt::PointingHandCursor
                              : Qt::ArrowCursor;
  const Drag possible = dragAt(point);
  if (possible == Drag::ResizeRow) shape = Qt::SplitVCursor;
  if (possible == Drag::ResizeHeader) shape = Qt::SplitHCursor;
  if (viewport()->cursor().shape() != shape) viewport()->setCursor(shape);
}

void TimelineView::drag(Press& press, QPointF point, Qt::KeyboardModifiers modifiers) {
  constexpr int kStillAClick = 4;
  const QPointF moved = point - press.point;
  if (!press.hasMoved && moved.manhattanLength() < kStillAClick) return;
  press.hasMoved = true;
  switch (press.drag) {
    case Drag::Pan:
      session_.camera().panBy(-moved.x());
      verticalScrollBar()->setValue(verticalScrollBar()->value() - qRound(moved.y()));
      press.point = point;
      break;
    case Drag::SelectTime: {
      const Time time = selectedTimeAt(point, modifiers);
      session_.selectTime(TimeRange{std::min(press.time, time), std::max(press.time, time)});
      break;
    }
    case Drag::ResizeRow:
      session_.rows().setHeight(press.lineHeight + qRound(moved.y()));
      break;
    case Drag::ResizeHeader:
      setHeaderWidth(qRound(point.x()) + kGrip);
      break;
    case Drag::MoveRow:
      break;
  }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
  if (!press_ || event->button() != (press_->drag == Drag::Pan ? Qt::MiddleButton : Qt::LeftButton)) return;
  const Line* target = press_->hasMoved ? dropTarget(layout(), event->position()) : nullptr;
  const Press press = *std::exchange(press_, std::nullopt);
  if (target != nullptr) session_.rows().moveTo(*target);
  if (!press.hasMoved && press.drag != Drag::Pan) click(press.point, event->modifiers());
  viewport()->update();
}

void TimelineView::click(QPointF point, Qt::KeyboardModifiers modifiers) {
  const TimelineGeometry geometry = layout();
  const Line* line = geometry.lineAt(static_cast<int>(point.y()));
  if (line != nullptr && point.x() < headerWidth_) {
    if (modifiers == Qt::NoModifier &&
        (point.x() < TimelineGeometry::titleLeft(*line) || line->key.role >= LineRole::Fold))
      session_.rows().activate();
    return;
  }
  for (const TimelineGeometry::Link& link :
       line != nullptr ? geometry.linksOf(*line) : std::vector<TimelineGeometry::Link>()) {
    if (link.box.contains(point.toPoint()))
      return link.unfolding ? session_.rows().unfold(*link.unfolding) : session_.rows().showHidden();
  }
  if (line != nullptr && line->key.role == LineRole::Idle)
    return goToGap(session_, line->key.row, timeAround(geometry, point), Zoom::Keep);
  session_.selectTime(std::nullopt);
  if (session_.gap()) session_.select(std::nullopt);
  if (const std::optional<Hit> hit = hitAt(session_, geometry, point)) {
    const Selection picked = selectionAt(session_, *hit->line, hit->position);
    modifiers.testFlag(Qt::ControlModifier) ? session_.toggleSelected(picked) : session_.select(picked);
  } else if (!session_.highlighter().isSearch()) {
    session_.highlighter().clear();
  }
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
  const std::optional<Hit> hit =
      event->button() == Qt::LeftButton ? hitAt(session_, layout(), event->position()) : std::nullopt;
  const Line* line = layout().lineAt(event->pos().y());
  const bool isOnTitle = line != nullptr && line->key.role < LineRole::Fold &&
                         event->pos().x() >= TimelineGeometry::titleLeft(*line) && event->pos().x() < headerWidth_;
  if (isOnTitle && event->button() == Qt::LeftButton) return session_.rows().activate();
  if (line != nullptr && line->key.role == LineRole::Idle && event->button() == Qt::LeftButton &&
      event->pos().x() >= headerWidth_)
    return goToGap(session_, line->key.row, timeAround(layout(), event->position()), Zoom::Fit);
  if (!hit) return mousePressEvent(event);
  selectOnLine(session_, *hit->line, hit->position);
  session_.selectTime(std::nullopt);
  fitSelection(session_);
}

void TimelineView::contextMenuEvent(QContextMenuEvent* event) {
  if (event->reason() != QContextMenuEvent::Mouse) {
    const Line* line = session_.rows().current();
    const QPoint point(headerWidth_ / 2, line != nullptr ? layout().clipOf(*line).bottom() : 0);
    return Q_EMIT menuWanted(viewport()->mapToGlobal(point), session_.selection().has_value());
  }
  const std::optional<Hit> hit = hitAt(session_, layout(), event->pos());
  // A right click on one of several keeps them all.
  if (hit && std::ranges::count(session_.selectedEvents(), selectionAt(session_, *hit->line, hit->position)) == 0)
    selectOnLine(session_, *hit->line, hit->position);
  if (const Line* line = layout().lineAt(event->pos().y()); line == nullptr || !session_.rows().isSelected(*line))
    session_.rows().setCurrent(line);
  setPointer(std::nullopt);
  Q_EMIT menuWanted(event->globalPos(), hit.has_value());
}

}  // namespace warpline
