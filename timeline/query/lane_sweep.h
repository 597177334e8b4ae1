#pragma once

#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

/// The events of some stored lanes that are open at an instant, as that instant moves. A move forward costs O(log
/// lanes) for each lane in which an event starts on the way, and nothing for the others. A move back costs that for all
/// lanes.
class LaneSweep {
 public:
  struct Open {
    EventId id;
    NameId name;
    TimeRange span;
  };

  void addLane(const Lane& lane);
  void moveTo(Time time);

  /// The one that began last; of two that began together, the shorter. Null if none is open.
  [[nodiscard]] const Open* innermost();
  /// Outermost first. Both last until the next move.
  [[nodiscard]] std::span<const Open> all();
  /// The first start after the instant, or the end of time.
  [[nodiscard]] Time nextStart() const { return waiting_.empty() ? kAllTime.end : waiting_.front().start; }
  /// When the last answer of all() stops being true.
  [[nodiscard]] Time nextChange() const { return std::min(nextStart(), earliestEnd_); }

 private:
  struct Cursor {
    /// Of the event `next` of the lane, or earlier.
    Time start;
    std::uint32_t lane = 0;
    std::uint32_t next = 0;
  };

  std::vector<Lane> lanes_;
  /// A heap, with the earliest start on top.
  std::vector<Cursor> waiting_;
  /// Sorted. Some may have ended, but none before `earliestEnd_`.
  std::vector<Open> open_;
  Time earliestEnd_ = kAllTime.end;
  Time time_ = kAllTime.end;
};

}  // namespace warpline
