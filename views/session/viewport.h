#pragma once

#include <cmath>

#include "timeline/base/time.h"

namespace warpline {

/// Which time lies under which pixel. The origin is whole nanoseconds and a fraction, so zooming loses nothing even
/// at times since 1970.
struct Viewport {
  Time origin;
  double fraction = 0;
  double nsPerPixel = 1;
  int width = 1;

  [[nodiscard]] static Viewport showing(TimeRange range, int width) {
    return {range.start, 0, std::max(range.length().real(), 1.0) / width, width};
  }

  [[nodiscard]] double span() const { return nsPerPixel * width; }
  [[nodiscard]] double xOf(Time time) const { return ((time - origin).real() - fraction) / nsPerPixel; }
  [[nodiscard]] Time timeAt(double x) const {
    return origin + Duration{static_cast<std::int64_t>(std::floor(fraction + x * nsPerPixel))};
  }
  [[nodiscard]] TimeRange visible() const {
    return {origin, origin + Duration{static_cast<std::int64_t>(std::ceil(fraction + span() - 1e-6))}};
  }

  [[nodiscard]] Viewport shiftedBy(double nanoseconds) const {
    const double whole = std::floor(fraction + nanoseconds);
    return {origin + Duration{static_cast<std::int64_t>(whole)}, fraction + nanoseconds - whole, nsPerPixel, width};
  }
  /// The same time stays under `x`.
  [[nodiscard]] Viewport rescaledAbout(double x, double newNsPerPixel) const {
    Viewport result = shiftedBy(x * (nsPerPixel - newNsPerPixel));
    result.nsPerPixel = newNsPerPixel;
    return result;
  }

  friend bool operator==(const Viewport&, const Viewport&) = default;
};

}  // namespace warpline
