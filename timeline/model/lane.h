#pragma once

#include <cstdint>
#include <span>

#include "timeline/model/packed_events.h"

namespace warpline {

/// A bucket of time, 2^level ns long and aligned to 0, in which too many events start to scan them in a frame.
/// It says all that drawing needs, so a zoomed-out frame reads no events.
struct IndexCell {
  static constexpr int kTopLevel = 48;

  Time start;
  /// Time covered within the bucket, by the event that reaches in from the left too.
  std::uint64_t busy : 56;
  std::uint64_t level : 7;
  /// The last event is at least as long as the bucket.
  std::uint64_t endsLong : 1;
  /// The events that start in the bucket.
  IndexRange events;
  /// The two names with the most time within the bucket.
  NameId leader;
  NameId runnerUp;
};

[[nodiscard]] constexpr Duration bucketLength(int level) { return {std::int64_t{1} << level}; }
[[nodiscard]] constexpr Time bucketStart(Time time, int level) { return {time.ns & -bucketLength(level).ns}; }

/// Where one lane's events and index cells lie in its LaneColumns.
struct LaneRecord {
  IndexRange events;
  /// Sorted by level, then by start.
  IndexRange cells;
  RowId row = RowId::None;
};

/// The events of many lanes, lane after lane.
struct LaneColumns {
  Column<LaneRecord> lanes;
  PackedEvents events;
  Column<IndexCell> cells;
  bool isDerived = false;

  [[nodiscard]] std::uint32_t eventCount() const { return lanes.size() == 0 ? 0 : lanes[lanes.size() - 1].events.last; }
};

/// Events that are sorted and never overlap, so any time range is two binary searches away.
/// A cheap view; positions count from the lane's first event.
class Lane {
 public:
  Lane(const LaneColumns& columns, std::uint32_t number) : columns_(&columns), record_(columns.lanes[number]) {}

  [[nodiscard]] std::uint32_t size() const { return record_.events.size(); }
  [[nodiscard]] RowId row() const { return record_.row; }
  [[nodiscard]] const LaneColumns& columns() const { return *columns_; }
  /// Where the lane's first event stands in columns().
  [[nodiscard]] std::uint32_t offset() const { return record_.events.first; }

  [[nodiscard]] PackedEvent operator[](std::uint32_t i) const { return columns_->events[offset() + i]; }
  [[nodiscard]] Time start(std::uint32_t i) const { return (*this)[i].start(); }
  [[nodiscard]] Duration duration(std::uint32_t i) const { return (*this)[i].duration(); }
  [[nodiscard]] Time end(std::uint32_t i) const { return (*this)[i].end(); }
  [[nodiscard]] TimeRange span(std::uint32_t i) const { return (*this)[i].span(); }
  [[nodiscard]] NameId name(std::uint32_t i) const { return (*this)[i].name(); }
  /// The stored event at a position: its own id, or in a derived lane the one it refers to.
  [[nodiscard]] EventId eventAt(std::uint32_t i) const {
    return idAt<EventId>(columns_->isDerived ? (*this)[i].detail() : offset() + i);
  }
  [[nodiscard]] EventSlice slice(IndexRange range) const {
    return columns_->events.slice({offset() + range.first, offset() + range.last});
  }
  [[nodiscard]] EventSlice all() const { return slice({0, size()}); }

  /// The sum of these events' durations. O(1).
  [[nodiscard]] Duration total(IndexRange range) const;
  /// The first event that starts at or after `time`, or size(). O(log n), as are those below.
  [[nodiscard]] std::uint32_t firstFrom(Time time) const {
    return columns_->events.firstFrom(record_.events, time) - offset();
  }
  /// The same in O(log distance), for an answer that is expected near `hint`.
  [[nodiscard]] std::uint32_t firstFrom(Time time, std::uint32_t hint) const {
    return partitionPointNear(size(), hint, [&](std::uint32_t i) { return start(i) < time; });
  }
  [[nodiscard]] IndexRange startingIn(TimeRange range) const;
  /// The events that start in `range`, and the one that reaches into it.
  [[nodiscard]] IndexRange touching(TimeRange range) const;
  /// Time covered by events within `range`, clipped at both ends.
  [[nodiscard]] Duration busyTime(TimeRange range) const;
  /// The cells of one level that start in `range`.
  [[nodiscard]] std::span<const IndexCell> cells(int level, TimeRange range) const;

 private:
  const LaneColumns* columns_;
  LaneRecord record_;
};

/// The lanes of one row, top to bottom.
struct LaneList {
  const LaneColumns* columns = nullptr;
  IndexRange numbers;

  class Iterator {
   public:
    Iterator(const LaneColumns* columns, std::uint32_t number) : columns_(columns), number_(number) {}
    Lane operator*() const { return {*columns_, number_}; }
    void operator++() { ++number_; }
    bool operator==(const Iterator&) const = default;

   private:
    const LaneColumns* columns_;
    std::uint32_t number_;
  };

  [[nodiscard]] std::uint32_t size() const { return numbers.size(); }
  [[nodiscard]] Lane operator[](std::uint32_t i) const { return {*columns, numbers.first + i}; }
  [[nodiscard]] Iterator begin() const { return {columns, numbers.first}; }
  [[nodiscard]] Iterator end() const { return {columns, numbers.last}; }
};

}  // namespace warpline
