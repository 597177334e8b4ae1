#pragma once

#include <cstdint>
#include <span>

#include "timeline/model/column.h"
#include "timeline/model/event.h"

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
  Column<Time> starts;
  /// Running sum of durations, one longer than the others. It may wrap; only differences are used.
  Column<std::uint64_t> sums;
  Column<NameId> names;
  /// Event::detail, or in derived lanes the EventId of the event that is shown again.
  Column<std::uint32_t> details;
  Column<IndexCell> cells;
  bool isDerived = false;
};

/// Consecutive events of a lane, already checked, for tight loops. Positions count from the slice's first event.
struct LaneSlice {
  std::span<const Time> starts;
  std::span<const std::uint64_t> sums;
  std::span<const NameId> names;

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(names.size()); }
  [[nodiscard]] Duration duration(std::uint32_t i) const { return {static_cast<std::int64_t>(sums[i + 1] - sums[i])}; }
  [[nodiscard]] Time end(std::uint32_t i) const { return starts[i] + duration(i); }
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

  [[nodiscard]] Time start(std::uint32_t i) const { return columns_->starts[offset() + i]; }
  [[nodiscard]] Duration duration(std::uint32_t i) const { return total({i, i + 1}); }
  [[nodiscard]] Time end(std::uint32_t i) const { return start(i) + duration(i); }
  [[nodiscard]] TimeRange span(std::uint32_t i) const { return {start(i), end(i)}; }
  [[nodiscard]] NameId name(std::uint32_t i) const { return columns_->names[offset() + i]; }
  /// The stored event at a position: its own id, or in a derived lane the one it refers to.
  [[nodiscard]] EventId eventAt(std::uint32_t i) const {
    return idAt<EventId>(columns_->isDerived ? columns_->details[offset() + i] : offset() + i);
  }
  [[nodiscard]] LaneSlice slice(IndexRange range) const;
  [[nodiscard]] std::span<const NameId> names(IndexRange range) const {
    return columns_->names.slice(offset() + range.first, range.size());
  }
  /// A slice without its starts, which are then neither checked nor read from disk.
  [[nodiscard]] LaneSlice durations(IndexRange range) const {
    return {{}, columns_->sums.slice(offset() + range.first, range.size() + 1), names(range)};
  }
  [[nodiscard]] std::span<const std::uint32_t> details(IndexRange range) const {
    return columns_->details.slice(offset() + range.first, range.size());
  }

  /// The sum of these events' durations. O(1).
  [[nodiscard]] Duration total(IndexRange range) const {
    return {static_cast<std::int64_t>(columns_->sums[offset() + range.last] - columns_->sums[offset() + range.first])};
  }
  /// The first event that starts at or after `time`, or size(). O(log n), as are those below.
  [[nodiscard]] std::uint32_t firstFrom(Time time) const;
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
