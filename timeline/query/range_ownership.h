#pragma once

#include <functional>
#include <map>
#include <vector>

#include "timeline/query/seeker.h"

namespace warpline {

/// Which ranges a launch belongs to.
///
/// It belongs to those that are open on its thread. Frameworks also launch from helper threads, which the user's
/// ranges never enclose: PyTorch's autograd workers, and any thread that opens no range of the user's. A helper's
/// launches also belong to the ranges of the one other thread of its process that has any open; where several have,
/// to none. Construction visits the ranges and operators of a process once, if it has helpers.
class RangeOwnership {
 public:
  /// Built on first use, and then kept with the trace.
  [[nodiscard]] static const RangeOwnership& of(const Trace& trace);

  [[nodiscard]] bool isHelper(RowId thread) const { return threads_.at(thread).isHelper; }

  /// One of PyTorch's autograd workers, which run only while the caller of `backward` sleeps.
  [[nodiscard]] bool runsAutograd(RowId thread) const { return threads_.at(thread).runsAutograd; }
  /// For a helper: the first thread whose ranges own its launches at some time in `during`. Else RowId::None.
  [[nodiscard]] RowId leadOf(RowId thread, TimeRange during) const;

  /// Visits the stretches of threads' time that belong to a range, operator or frame in the row `row`.
  void forEachStretch(const Event& range, RowId row, const std::function<void(RowId thread, TimeRange)>& visit) const;
  /// Visits the ids of the calls that start in those stretches.
  void forEachCalls(const Event& range, RowId row, Seeker& seeker, const std::function<void(IndexRange)>& visit) const;

  /// The ranges, Python frames and operators that enclose a thread's event, outermost first.
  [[nodiscard]] std::vector<EventId> chainOf(EventId event) const;
  /// The name of the innermost range that a kernel, copy or fill was launched in, or NameId::None. The user's own
  /// ranges win over a library's, and those that stand for operators do not count. O(lanes of ranges × log n).
  [[nodiscard]] NameId launchingRangeOf(EventId work) const;

 private:
  struct Thread {
    std::vector<Lane> ranges;
    /// Numbers of stored lanes.
    IndexRange calls;
    bool isHelper = false;
    bool runsAutograd = false;
    /// When it alone, of the threads that are no helpers, has a range open. Sorted.
    std::vector<TimeRange> leads;
  };
  struct Helper {
    RowId thread;
    TimeRange launching;
  };

  struct HelperCall {
    Time start;
    RowId thread;
  };

  explicit RangeOwnership(const Trace& trace);
  void findLeads(RowId process);
  void listHelperCalls(RowId process);
  /// With `isForCalls`, it may leave out helpers that make no call in their stretch.
  void visitStretches(const Event& range, RowId row, bool isForCalls,
                      const std::function<void(RowId thread, TimeRange)>& visit) const;
  void visitHelpers(RowId process, TimeRange stretch, bool isForCalls,
                    const std::function<void(RowId thread, TimeRange)>& visit) const;

  const Trace* trace_;
  std::map<RowId, Thread> threads_;
  /// For each process, its helpers that launch work.
  std::map<RowId, std::vector<Helper>> helpers_;
  /// For each of those that has many, all their calls by start.
  std::map<RowId, std::vector<HelperCall>> helperCalls_;
  /// For each of those processes, the leads of all its threads. Sorted.
  std::map<RowId, std::vector<std::pair<TimeRange, RowId>>> leads_;
};

}  // namespace warpline
