#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/analysis/summary/run_overview.h"

namespace warpline {

/// One bar, and its legend.
[[nodiscard]] std::string pathPicture(const PathSplit& split);

/// A bar for each step's duration.
[[nodiscard]] std::string stepPicture(const Steps& steps);

/// Draws stretches of the timeline. The heaviest kernels have the same color in all of them.
class TimelinePictures {
 public:
  explicit TimelinePictures(const TraceSet& traces);

  /// The busiest streams and threads of one run, or of all, during `time`. Its size follows the pixels, not the events.
  [[nodiscard]] std::string draw(TimeRange time, std::optional<Side> side) const;
  [[nodiscard]] std::string legend() const;

 private:
  [[nodiscard]] std::string_view colorOf(const Trace& trace, NameId name) const;
  [[nodiscard]] std::string drawLane(TraceId id, const Lane& lane, TimeRange time, int top) const;

  const TraceSet& traces_;
  /// Short names, heaviest first.
  std::vector<std::string_view> heaviest_;
};

}  // namespace warpline
