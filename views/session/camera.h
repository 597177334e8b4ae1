#pragma once

#include <QElapsedTimer>
#include <QObject>

#include <optional>
#include <vector>

#include "views/session/viewport.h"

namespace warpline {

/// The viewport, its limits, and the way back through earlier ones.
class Camera final : public QObject {
  Q_OBJECT

 public:
  /// One notch of the wheel: 30 of them go from a minute to a microsecond.
  static constexpr double kZoomPerNotch = 1.817;

  /// For a new trace; forgets the history.
  void reset(TimeRange extent, TimeRange shown);
  /// Keeps the same time in view.
  void setWidth(int width);

  [[nodiscard]] const Viewport& viewport() const { return viewport_; }
  [[nodiscard]] TimeRange extent() const { return extent_; }

  /// Gestures. A run of them without a pause is one step of the history.
  void zoomAt(double x, double notches);
  /// About the pointer if it is over the timeline, else about the middle.
  void zoom(double notches) { zoomAt(pointer_.value_or(viewport_.width / 2.0), notches); }
  void panBy(double pixels);
  void slideTo(TimeRange range);
  void setPointer(std::optional<double> x) { pointer_ = x; }

  /// Jumps, each a step of the history. `margin` is the room on each side, in lengths of `range`.
  void fit(TimeRange range, double margin = 0.02);
  /// Brings `range` into view if it is not, without zooming.
  void reveal(TimeRange range);
  void centerOn(Time time);

  [[nodiscard]] bool canGoBack() const { return !back_.empty(); }
  [[nodiscard]] bool canGoForward() const { return !forward_.empty(); }
  void goBack() { travel(back_, forward_); }
  void goForward() { travel(forward_, back_); }

 Q_SIGNALS:
  void changed();

 private:
  enum class Move : std::uint8_t { Gesture, Jump };

  void moveTo(Viewport next, Move move);
  void travel(std::vector<Viewport>& from, std::vector<Viewport>& to);
  [[nodiscard]] double limited(double nsPerPixel) const;
  [[nodiscard]] Viewport framing(TimeRange range, double margin) const;

  Viewport viewport_;
  TimeRange extent_;
  std::optional<double> pointer_;
  std::vector<Viewport> back_;
  std::vector<Viewport> forward_;
  QElapsedTimer sinceGesture_;
};

}  // namespace warpline
