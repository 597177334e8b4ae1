#include "views/session/camera.h"

namespace warpline {
namespace {

constexpr double kShortestSpan = 20;
/// In lengths of the trace: enough to see all of it with the pointer well off the middle.
constexpr double kLongestSpan = 3;
/// A pan keeps this share of the view on the trace.
constexpr double kKeptInView = 0.1;
constexpr int kPauseMilliseconds = 700;
constexpr std::size_t kLongestHistory = 200;

Viewport atWidth(Viewport viewport, int width) {
  viewport.nsPerPixel = viewport.span() / width;
  viewport.width = width;
  return viewport;
}

}  // namespace

void Camera::reset(TimeRange extent, TimeRange shown) {
  extent_ = extent;
  back_.clear();
  forward_.clear();
  sinceGesture_.invalidate();
  viewport_ = framing(shown, 0);
  Q_EMIT changed();
}

void Camera::setWidth(int width) {
  if (std::max(width, 1) == viewport_.width) return;
  viewport_ = atWidth(viewport_, std::max(width, 1));
  Q_EMIT changed();
}

double Camera::limited(double nsPerPixel) const {
  const double longest = kLongestSpan * std::max(extent_.length(), kMicrosecond).real();
  return std::clamp(nsPerPixel, kShortestSpan / viewport_.width, longest / viewport_.width);
}

Viewport Camera::framing(TimeRange range, double margin) const {
  const Viewport exact = Viewport::showing(range, viewport_.width);
  return exact.rescaledAbout(exact.width / 2.0, limited(exact.nsPerPixel * (1 + 2 * margin)));
}

void Camera::zoomAt(double x, double notches) {
  moveTo(viewport_.rescaledAbout(x, limited(viewport_.nsPerPixel / std::pow(kZoomPerNotch, notches))), Move::Gesture);
}

void Camera::panBy(double pixels) {
  const double leftmost = viewport_.xOf(extent_.start) - (1 - kKeptInView) * viewport_.width;
  const double rightmost = viewport_.xOf(extent_.end) - kKeptInView * viewport_.width;
  moveTo(
      viewport_.shiftedBy(std::clamp(pixels, std::min(leftmost, 0.0), std::max(rightmost, 0.0)) * viewport_.nsPerPixel),
      Move::Gesture);
}

void Camera::slideTo(TimeRange range) { moveTo(framing(range, 0), Move::Gesture); }

void Camera::fit(TimeRange range, double margin) {
  if (range.empty()) range = {range.start - kMicrosecond / 2, range.start + kMicrosecond / 2};
  moveTo(framing(range, margin), Move::Jump);
}

void Camera::reveal(TimeRange range) {
  const TimeRange visible = viewport_.visible();
  const bool fits = range.length() < visible.length() / 2;
  if (visible.contains(range.start) && (!fits || range.end <= visible.end)) return;
  centerOn(fits ? range.start + range.length() / 2 : range.start + visible.length() / 4);
}

void Camera::centerOn(Time time) {
  moveTo(Viewport{time, 0, viewport_.nsPerPixel, viewport_.width}.shiftedBy(-viewport_.span() / 2), Move::Jump);
}

void Camera::moveTo(Viewport next, Move move) {
  if (next == viewport_) return;
  if (move == Move::Jump || !sinceGesture_.isValid() || sinceGesture_.hasExpired(kPauseMilliseconds)) {
    if (back_.size() == kLongestHistory) back_.erase(back_.begin());
    back_.push_back(viewport_);
  }
  forward_.clear();
  sinceGesture_.start();
  if (move == Move::Jump) sinceGesture_.invalidate();
  viewport_ = next;
  Q_EMIT changed();
}

void Camera::travel(std::vector<Viewport>& from, std::vector<Viewport>& to) {
  if (from.empty()) return;
  to.push_back(viewport_);
  viewport_ = atWidth(from.back(), viewport_.width);
  from.pop_back();
  sinceGesture_.invalidate();
  Q_EMIT changed();
}

}  // namespace warpline
