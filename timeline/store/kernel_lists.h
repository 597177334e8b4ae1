#pragma once

#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"
#include "timeline/platform/scratch.h"

namespace warpline {

/// The lists of kernels by start and by name, and the whole-trace figures that spare a reader from visiting them.
class KernelLists {
 public:
  /// `draft` needs its rows, names, launches, stored lanes and links.
  KernelLists(const Trace& draft, const Job& job);

  [[nodiscard]] const Totals& totals() const { return totals_; }
  /// See TraceFacts::busiest. Empty if no kernel took any time.
  [[nodiscard]] TimeRange busiest() const { return busiest_; }
  void expose(TraceColumns& columns) const;

 private:
  void listByStart(const Trace& draft, const Job& job);
  void listByName(const Trace& draft, const Job& job);
  void findBusiest(const Trace& draft, const Job& job);

  Totals totals_;
  TimeRange busiest_;
  ScratchArray<EventId> byStart_;
  ScratchArray<EventId> byName_;
  std::vector<std::uint32_t> launchCounts_;
  std::vector<KernelRecord> kernels_;
};

}  // namespace warpline
