#pragma once

#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace_set.h"

namespace warpline {

/// With programmatic dependent launch, a kernel starts while the one before it in its stream still runs, and waits for
/// that one within its own duration. Its own work is what follows that one's end.
///
/// A kernel is taken to have waited if it ends after the one that it overlaps. The branches of a graph may share a
/// stream's id and overlap without waiting. Where the graph's edges were not recorded, a launch of it is taken to have
/// branches if many of its nodes end before one that started earlier.
class EarlyStarts {
 public:
  /// The first time it visits the work of the streams that have overlaps. It is then kept with the trace.
  [[nodiscard]] static const EarlyStarts& of(const Trace& trace, const Job& job);

  /// The part of its duration in which a kernel only waited.
  [[nodiscard]] Duration waitingOf(EventId kernel) const {
    return {indexOf(kernel) < waiting_.size() ? waiting_[indexOf(kernel)] : 0};
  }
  [[nodiscard]] Duration total() const { return total_; }

 private:
  EarlyStarts(const Trace& trace, const Job& job);

  /// In nanoseconds, by EventId. It is empty if no kernel waited.
  std::vector<std::uint32_t> waiting_;
  Duration total_;
};

/// Whether waiting takes a hundredth of the kernel time, so that own work is worth a column.
[[nodiscard]] bool hasEarlyStarts(const TraceSet& traces, const Job& job);

}  // namespace warpline
