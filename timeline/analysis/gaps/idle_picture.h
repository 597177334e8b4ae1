#pragma once

#include "timeline/analysis/gaps/gap_explainer.h"

namespace warpline {

/// A GPU's idle time by cause, in equal buckets of the trace's clock: what its row on the timeline is drawn from.
class IdlePicture {
 public:
  using Shares = std::array<float, kIdleCauses.size()>;

  /// Covers `window` with buckets of 2^level ns. It visits all the work in the window.
  IdlePicture(const Trace& trace, RowId gpu, TimeRange window, int level, const Job& job);

  [[nodiscard]] TimeRange window() const { return window_; }
  [[nodiscard]] int level() const { return level_; }
  /// The share of `range` that each cause has, taking each bucket as even. O(1).
  [[nodiscard]] Shares sharesOf(TimeRange range) const;

 private:
  TimeRange window_;
  int level_;
  /// The idle time before each bucket, and before the end.
  std::vector<IdleSplit> before_;
};

}  // namespace warpline
