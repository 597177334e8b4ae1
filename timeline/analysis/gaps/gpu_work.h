#pragma once

#include <optional>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/lane_merge.h"
#include "timeline/query/scope.h"

namespace warpline {

/// Time in which no kernel or graph runs on a GPU, between the first of them and the last.
struct Gap {
  TimeRange span;
  /// The kernel or graph that ends it.
  Event next;
  RowId stream = RowId::None;
  /// The copies and fills that may reach into it, by start.
  std::span<const Event> transfers;
};

/// The work on one GPU, on the trace's clock.
class GpuWork {
 public:
  /// With a scope that has chosen contexts or streams, the kernels of the others do not count.
  GpuWork(const Trace& trace, RowId gpu, const ScopedEvents* scope = nullptr);

  /// From the first kernel or graph to the last. Empty without either.
  [[nodiscard]] TimeRange extent() const { return extent_; }

  /// Calls `onGap(Gap)` for the whole of each gap that reaches into `window`, and `onWork(Event)` for the kernels and
  /// graphs that do, and some around it. All come by start. O(lanes × log n) and the events visited.
  template <typename OnGap, typename OnWork>
  void sweep(TimeRange window, const Job& job, OnGap onGap, OnWork onWork) const {
    window = window.clippedTo(extent_);
    if (window.empty()) return;
    const TimeRange widened = widen(window);
    std::vector<LanePart> parts;
    parts.reserve(lanes_.size());
    for (const StreamLane& stream : lanes_) parts.push_back({stream.lane, stream.lane.touching(widened)});
    Time busyUntil = widened.start;
    std::vector<Event> transfers;
    mergeByStart(parts, [&](std::uint32_t part, const Event& event) {
      job.poll(indexOf(event.id));
      if (isTransfer(kinds_[indexOf(event.name)])) {
        if (event.end() > busyUntil) transfers.push_back(event);
        return;
      }
      if (!lanes_[part].counts) return;
      const TimeRange idle{busyUntil, event.start};
      if (!idle.empty() && !idle.clippedTo(window).empty()) onGap(Gap{idle, event, lanes_[part].lane.row(), transfers});
      onWork(event);
      busyUntil = std::max(busyUntil, event.end());
      std::erase_if(transfers, [&](const Event& transfer) { return transfer.end() <= busyUntil; });
    });
  }

 private:
  struct StreamLane {
    Lane lane;
    bool counts;
  };

  /// Out to the edges of the gaps that the window's own edges lie in.
  [[nodiscard]] TimeRange widen(TimeRange window) const;
  [[nodiscard]] TimeRange findExtent() const;

  std::span<const EventKind> kinds_;
  std::vector<StreamLane> lanes_;
  TimeRange extent_;
};

}  // namespace warpline
