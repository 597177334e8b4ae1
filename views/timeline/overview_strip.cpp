#include "views/timeline/overview_strip.h"

#include <QMouseEvent>
#include <QPainter>

#include <utility>

#include "timeline/analysis/steps/steps.h"

namespace warpline {
namespace {

constexpr int kStripHeight = 28;
constexpr int kMargin = 5;
constexpr double kNarrowestWindow = 5;
constexpr std::size_t kMostLanes = 32;

/// From the first kernel to the last.
TimeRange spanOfKernels(const TraceSet& traces) {
  TimeRange kernels{kAllTime.end, kAllTime.start};
  for (const TraceId id : traces.ids()) {
    const Column<EventId>& all = traces[id].kernelsByStart();
    if (all.size() > 0)
      kernels = kernels.joinedWith(traces.spanOf({id, all[0]})).joinedWith(traces.spanOf({id, all[all.size() - 1]}));
  }
  return kernels;
}

/// From the end of the warm-up to that of the last step. It is empty where the steps are only one phase of the run, and
/// for a comparison, whose runs have no steps in common.
TimeRange spanOfSteps(const Session& session) {
  const Steps* steps = session.steps();
  if (steps == nullptr || steps->all.empty() || !steps->areTheRun || session.traces().isComparison()) return {};
  return session.traces()
      .clock(steps->trace)
      .toShared(TimeRange{steps->afterWarmUp().front().span.start, steps->all.back().span.end});
}

}  // namespace

OverviewStrip::OverviewStrip(Session& session) : session_(session) {
  setObjectName("overview");
  setAccessibleName("Overview");
  setFixedHeight(kStripHeight);
  setMouseTracking(true);
  const auto repaint = [this] { update(); };
  connect(&session, &Session::colorsChanged, this, [this] {
    work_ = {};
    update();
  });
  connect(&session, &Session::bookmarksChanged, this, repaint);
  connect(&session.camera(), &Camera::changed, this, &OverviewStrip::chooseStretch);
  connect(&session, &Session::stepsFound, this, [this] {
    work_ = {};
    chooseStretch();
  });
  connect(&session.highlighter(), &Highlighter::changed, this, repaint);
}

void OverviewStrip::chooseStretch() {
  const TimeRange extent = session_.traces().extent();
  const TimeRange visible = session_.viewport().visible();
  TimeRange stretch = extent;
  title_ = "Overview";
  for (const auto& [part, title] : {std::pair(spanOfKernels(session_.traces()), "Overview, first to last kernel"),
                                    {spanOfSteps(session_), "Overview of the steps"}}) {
    if (part.empty() || part.length() >= stretch.length() / 4 * 3) continue;
    const TimeRange wider{part.start - part.length() / 25, part.end + part.length() / 25};
    if (visible.clippedTo(wider).empty() || visible.length() > wider.length()) continue;
    stretch = wider;
    title_ = title;
  }
  if (std::exchange(shown_, stretch) != stretch) work_ = {};
  update();
}

void OverviewStrip::setTimeArea(int left, int width) {
  left_ = left;
  width_ = std::max(width, 1);
  update();
}

QRectF OverviewStrip::windowBox() const {
  const TimeRange visible = session_.viewport().visible();
  const double from = std::clamp(whole().xOf(visible.start), 0.0, 1.0 * width_);
  const double to = std::clamp(whole().xOf(visible.end), 0.0, 1.0 * width_);
  const double width = std::max(to - from, kNarrowestWindow);
  return {left_ + std::max(std::min((from + to - width) / 2, width_ - width), 0.0), 2, width, kStripHeight - 5};
}

/// The first lane of each context holds nearly all its work. A trace without any shows its threads instead.
std::vector<std::pair<TraceId, Lane>> OverviewStrip::chooseLanes() const {
  std::vector<std::pair<TraceId, Lane>> lanes;
  for (const bool wantsContexts : {true, false}) {
    for (const TraceId id : session_.traces().ids()) {
      const Trace& trace = session_.traces()[id];
      for (std::size_t i = 0; i < trace.rows().size(); ++i) {
        const Row& row = trace.rows()[i];
        const bool isWanted = wantsContexts ? row.kind == RowKind::Context : row.kind != RowKind::OsCalls;
        if (isWanted && !row.lanes.empty()) lanes.emplace_back(id, trace.lanesOf(idAt<RowId>(i))[0]);
      }
    }
    if (!lanes.empty()) break;
  }
  std::ranges::stable_sort(lanes, std::greater<>(), [](const auto& entry) {
    return entry.second.total({0, entry.second.size()});
  });
  if (lanes.size() > kMostLanes) lanes.erase(lanes.begin() + kMostLanes, lanes.end());
  return lanes;
}

void OverviewStrip::drawWork() {
  const double ratio = devicePixelRatioF();
  work_ = QImage(qRound(width_ * ratio), qRound((kStripHeight - 2 * kMargin) * ratio), QImage::Format_RGB32);
  work_.fill(currentTheme().canvas);
  const Viewport viewport = Viewport::showing(shown_, work_.width());
  Strip strip;
  strip.begin(work_.width(), work_.height());
  // Where contexts work at once, the busiest shows.
  std::vector<int> heights(static_cast<std::size_t>(work_.width()));
  LanePicture picture;
  for (const std::pair<TraceId, Lane>& entry : chooseLanes()) {
    const ClockMap& clock = session_.traces().clock(entry.first);
    const auto add = [&](TimeRange span, double share, NameId name) {
      const int height = std::clamp(qRound(share * work_.height()), qRound(2 * ratio), work_.height());
      const int left = std::clamp(qRound(viewport.xOf(clock.toShared(span.start))), 0, work_.width() - 1);
      for (int x = left; x < std::clamp(qRound(viewport.xOf(clock.toShared(span.end))), left + 1, work_.width()); ++x) {
        if (height <= heights[static_cast<std::size_t>(x)]) continue;
        heights[static_cast<std::size_t>(x)] = height;
        strip.setBar(x, x + 1, height, session_.colors().ofTypical(entry.first, name));
      }
    };
    NameTally tally(session_.traces()[entry.first].nameCount());
    pictureOf(entry.second, clock.toLocal(viewport.visible()), Resolution(viewport.nsPerPixel), tally, picture);
    for (const BusyColumn& column : picture.columns)
      add(column.covered, column.busy.real() / column.bucket.length().real(), column.leader);
    for (const WideEvent& event : picture.events) add(event.span, 1, event.name);
  }
  strip.blit(Scanlines(work_), {});
  drawStepTicks();
  work_.setDevicePixelRatio(ratio);
}

/// Marks the start of each step, unless the marks would lie so close that they hide the work.
void OverviewStrip::drawStepTicks() {
  constexpr double kLeastSpacing = 8;
  const Steps* steps = session_.steps();
  if (steps == nullptr || steps->all.empty() || session_.traces().isComparison()) return;
  if (steps->typical().span.length().real() < kLeastSpacing * whole().nsPerPixel) return;
  const Viewport viewport = Viewport::showing(shown_, work_.width());
  QPainter painter(&work_);
  for (const Step& step : stepsDuring(session_.traces(), *steps, shown_)) {
    const double x = viewport.xOf(session_.traces().clock(steps->trace).toShared(step.span.start));
    painter.fillRect(QRectF(std::round(x), 0, devicePixelRatioF(), work_.height()), QColor(currentTheme().dimText));
  }
}

void OverviewStrip::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = currentTheme();
  try {
    if (work_.width() != qRound(width_ * devicePixelRatioF())) drawWork();
  } catch (const DamagedCache&) {
    session_.background().reportFailure();
  }
  QPainter painter(this);
  painter.fillRect(rect(), QColor(theme.canvas));
  painter.fillRect(0, kStripHeight - 1, width(), 1, QColor(theme.border));
  painter.fillRect(left_ - 1, 0, 1, kStripHeight, QColor(theme.border));
  painter.setPen(QColor(theme.dimText));
  painter.drawText(QRect(12, 0, left_, kStripHeight), Qt::AlignVCenter, title_);

  const Highlight* highlight = session_.highlight();
  painter.setOpacity(highlight != nullptr ? 0.4 : 1);
  painter.drawImage(left_, kMargin, work_);
  painter.setOpacity(1);
  const Viewport viewport = whole();
  int lastMark = -1;
  for (const Time time : highlight != nullptr ? std::span<const Time>(highlight->overview) : std::span<const Time>()) {
    if (time < shown_.start || time > shown_.end) continue;
    const auto x = static_cast<int>(std::max(std::min(viewport.xOf(time), width_ - 2.0), 0.0));
    if (std::exchange(lastMark, x) != x) painter.fillRect(left_ + x, kMargin - 2, 2, 8, QColor(theme.text));
  }
  for (const Bookmark& bookmark : session_.bookmarks()) {
    if (bookmark.span.start < shown_.start || bookmark.span.start > shown_.end) continue;
    painter.fillRect(
        QRectF(left_ + std::clamp(whole().xOf(bookmark.span.start), 0.0, width_ - 1.0) - 1, kStripHeight - 9, 3, 8),
        QColor(theme.caution));
  }
  QColor fill(theme.accent);
  fill.setAlpha(30);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(QColor(theme.accent), 1.4));
  painter.setBrush(fill);
  painter.drawRoundedRect(windowBox().adjusted(0.5, 0, -0.5, 0), 2, 2);
}

OverviewStrip::Grip OverviewStrip::gripAt(double x) const {
  constexpr double kReach = 4;
  const QRectF box = windowBox();
  if (box.width() < 4 * kReach) return Grip::Middle;
  if (std::abs(x - box.left()) <= kReach) return Grip::Start;
  return std::abs(x - box.right()) <= kReach ? Grip::End : Grip::Middle;
}

void OverviewStrip::mousePressEvent(QMouseEvent* event) {
  const double x = std::clamp(event->position().x(), 1.0 * left_, 1.0 * left_ + width_);
  if (event->button() != Qt::LeftButton) return;
  grip_ = gripAt(x);
  grabbed_ = whole().timeAt(x - left_);
  const bool isOutside = x < windowBox().left() || x > windowBox().right();
  if (grip_ == Grip::Middle && isOutside && event->position().x() >= left_) session_.camera().centerOn(grabbed_);
  grabbedView_ = session_.viewport().visible();
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
  const double x = event->position().x();
  if (!event->buttons().testFlag(Qt::LeftButton))
    return setCursor(gripAt(x) == Grip::Middle ? Qt::ArrowCursor : Qt::SizeHorCursor);
  const Time time = whole().timeAt(std::clamp(x - left_, 0.0, 1.0 * width_));
  const Duration least{std::llround(whole().nsPerPixel)};
  if (grip_ == Grip::Start) session_.camera().slideTo({std::min(time, grabbedView_.end - least), grabbedView_.end});
  if (grip_ == Grip::End) session_.camera().slideTo({grabbedView_.start, std::max(time, grabbedView_.start + least)});
  if (grip_ == Grip::Middle)
    session_.camera().slideTo({grabbedView_.start + (time - grabbed_), grabbedView_.end + (time - grabbed_)});
}

void OverviewStrip::wheelEvent(QWheelEvent* event) {
  session_.camera().zoomAt(session_.viewport().width / 2.0, event->angleDelta().y() / 120.0);
}

}  // namespace warpline
