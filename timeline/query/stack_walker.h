#pragma once

#include <map>
#include <vector>

#include "timeline/query/range_ownership.h"

namespace warpline {

/// Gives what RangeOwnership::chainOf() gives for a call, for any instant of a thread. Moving forward in one thread
/// costs O(lanes) and the events passed; any other move costs O(lanes × log n).
class StackWalker {
 public:
  struct Frame {
    EventId id;
    NameId name;
    TimeRange span;
  };

  explicit StackWalker(const Trace& trace) : trace_(trace), ownership_(RangeOwnership::of(trace)) {}

  /// Outermost first. It lasts until the next call.
  [[nodiscard]] std::span<const Frame> at(RowId thread, Time time);
  /// The same for the start of a thread's event.
  [[nodiscard]] std::span<const Frame> at(EventId event);
  /// When the last answer stops being true.
  [[nodiscard]] Time until() const { return until_; }

 private:
  struct Cursor {
    LaneSlice slice;
    std::uint32_t offset = 0;
    /// The first event that ends after the time.
    std::uint32_t next = 0;
    /// When it has to be looked at again.
    Time due = kAllTime.start;
  };

  void addCursors(RowId thread, bool onlyRanges, Time time);

  const Trace& trace_;
  const RangeOwnership& ownership_;
  std::map<std::uint32_t, LaneSlice> slices_;
  std::vector<Cursor> cursors_;
  std::vector<Frame> stack_;
  RowId thread_ = RowId::None;
  RowId lead_ = RowId::None;
  Time time_;
  Time until_;
  /// The lane of the last event that was asked about, and its thread.
  IndexRange lane_;
  RowId laneThread_ = RowId::None;
};

}  // namespace warpline
