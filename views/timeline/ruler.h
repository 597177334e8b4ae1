#pragma once

#include <string>
#include <vector>

#include "views/session/viewport.h"

namespace warpline {

/// Round times to mark. Zoomed in, the leading digits that all share stand once, as the base.
struct Ruler {
  struct Tick {
    Time time;
    std::string label;
  };

  /// "1.060 s +", or empty where the labels are whole times.
  std::string base;
  std::vector<Tick> ticks;
};

/// The labels count from `zero`.
[[nodiscard]] Ruler rulerFor(Viewport viewport, Time zero);

}  // namespace warpline
