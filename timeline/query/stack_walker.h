#pragma once

#include "timeline/query/lane_sweep.h"
#include "timeline/query/range_ownership.h"

namespace warpline {

/// Gives what RangeOwnership::chainOf() gives for a call, for any instant of a thread. A move forward in one thread
/// costs what a LaneSweep's does, and any other O(lanes × log n).
class StackWalker {
 public:
  using Frame = LaneSweep::Open;

  explicit StackWalker(const Trace& trace) : trace_(trace), ownership_(RangeOwnership::of(trace)) {}

  /// Outermost first. It lasts until the next call.
  [[nodiscard]] std::span<const Frame> at(RowId thread, Time time);
  /// The same for the start of a thread's event.
  [[nodiscard]] std::span<const Frame> at(EventId event);
  /// See LaneSweep::kept().
  [[nodiscard]] std::size_t kept() const { return sweep_.kept(); }
  /// When the last answer stops being true.
  [[nodiscard]] Time until() const { return sweep_.nextChange(); }

 private:
  void addLanes(RowId thread, bool onlyRanges);

  const Trace& trace_;
  const RangeOwnership& ownership_;
  LaneSweep sweep_;
  RowId thread_ = RowId::None;
  RowId lead_ = RowId::None;

  /// The lane of the last event that was asked about, and its thread.
  IndexRange lane_;
  RowId laneThread_ = RowId::None;
};

}  // namespace warpline
