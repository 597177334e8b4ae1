#pragma once

#include <string>
#include <vector>

#include "timeline/analysis/replay/critical_path.h"

namespace warpline {

/// A critical path by what it is spent on. The parts add up to `total`, but for rounding.
struct PathSplit {
  struct Part {
    PathKind kind = PathKind::Unknown;
    Duration time;
    /// The name that has the most of it, and how much; or empty.
    std::string leader;
    Duration leaderTime;
  };

  /// Largest first. Empty where the trace cannot support a path.
  std::vector<Part> parts;
  Duration total;
  /// All times are means over the steps.
  bool isPerStep = false;

  /// A heading for a picture of it.
  [[nodiscard]] std::string title() const;
  /// The largest part, which must exist: "kernels, with 71% of the critical path, most of all “stencil”".
  [[nodiscard]] std::string describeLargest() const;
};

/// The times are scaled so that the segments add up to `total`.
[[nodiscard]] PathSplit splitPath(const TraceSet& traces, std::span<const PathSegment> segments, Duration total);

/// "Kernels", "Host work".
[[nodiscard]] std::string_view titleOf(PathKind kind);

}  // namespace warpline
