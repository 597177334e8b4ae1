#pragma once

#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

/// Adds up the Totals of one trace. The store uses it for the whole trace and `info` for a scope, so the two agree.
class TotalsCounter {
 public:
  explicit TotalsCounter(const Trace& trace);

  /// Counts GPU work of any kind that lies in the row `stream`.
  void count(RowId stream, const Event& work);
  /// Adds to the busy time. Spans must come in the order of their starts.
  void cover(RowId stream, TimeRange kernel);

  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  const Trace* trace_;
  std::span<const Row> rows_;
  std::span<const EventKind> kinds_;
  std::vector<bool> hasKernels_;
  std::vector<Time> busyUntil_;
  Totals totals_;
};

Totals& operator+=(Totals& sum, const Totals& part);

}  // namespace warpline
