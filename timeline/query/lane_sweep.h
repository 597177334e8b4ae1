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
  /// How many events at the start of the last answer of all() are those of the answer before. Readers that keep what
  /// they have worked out for these do not slow down with the depth of the stack.
  [[nodiscard]] std::size_t kept() const { return kept_; }
  /// The first start after the instant, or the end of time.
  [[nodiscard]] Time nextStart() const { return waiting_.empty() ? kAllTime.end : waiting_.front().start; }
  /// When the last answer of all() stops being true.
  [[nodiscard]] Time nextChange() const {
    return std::min(nextStart(), open_.empty() ? kAllTime.end : earliestEnds_.back());
  }

 private:
  struct Cursor {
    /// Of the event `next` of the lane, or earlier.
    Time start;
    std::uint32_t lane = 0;
    std::uint32_t next = 0;
  };

  /// Call when `open_` has changed from that position on.
  void noteChange(std::size_t position);
  void dropEnded();

  std::vector<Lane> lanes_;
  /// A heap, with the earliest start on top.
  std::vector<Cursor> waiting_;
  /// Sorted. Some may have ended.
  std::vector<Open> open_;
  /// For each of those, the earliest end of it and all before it.
  std::vector<Time> earliestEnds_;
  std::size_t unchanged_ = 0;
  std::size_t kept_ = 0;
  Time time_ = kAllTime.end;
};

}  // namespace warpline
