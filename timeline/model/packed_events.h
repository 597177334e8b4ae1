#pragma once

#include "timeline/base/packed_numbers.h"
#include "timeline/model/column.h"
#include "timeline/model/event.h"

namespace warpline {

/// How 64 consecutive events are stored. Each has four numbers, as wide as the block needs them: its start and its
/// detail less the block's least, its name, and the sum of the block's durations up to its end. A sum of 0 stands
/// before the first.
struct EventBlock {
  static constexpr std::uint32_t kEvents = 64;

  Time leastStart;
  /// Of the durations in all blocks before it. It may wrap; only differences are used.
  std::uint64_t sumBefore = 0;
  /// Where its first event lies.
  std::uint64_t offset : 56 = 0;
  std::uint64_t eventBytes : 8 = 0;
  std::uint32_t leastDetail = 0;
  std::uint8_t startBytes = 0;
  std::uint8_t nameBytes = 0;
  std::uint8_t detailBytes = 0;
  std::uint8_t sumBytes = 0;

  [[nodiscard]] std::size_t offsetOf(std::uint32_t position) const {
    return offset + std::size_t{position % kEvents} * eventBytes;
  }
};
static_assert(sizeof(EventBlock) == 32);

/// One event where it is stored, already checked.
class PackedEvent {
 public:
  PackedEvent(const EventBlock& block, const std::byte* at) : block_(&block), at_(at) {}

  [[nodiscard]] Time start() const {
    return {static_cast<std::int64_t>(static_cast<std::uint64_t>(block_->leastStart.ns) +
                                      loadPacked(at_, block_->startBytes))};
  }
  [[nodiscard]] Duration duration() const {
    return {static_cast<std::int64_t>(sumUpTo(at_ + block_->eventBytes) - sumUpTo(at_))};
  }
  [[nodiscard]] Time end() const { return start() + duration(); }
  [[nodiscard]] TimeRange span() const { return {start(), end()}; }
  [[nodiscard]] NameId name() const { return idAt<NameId>(loadPacked(at_ + block_->startBytes, block_->nameBytes)); }
  /// Event::detail, or in derived lanes the EventId of the event that is shown again.
  [[nodiscard]] std::uint32_t detail() const {
    return block_->leastDetail +
           static_cast<std::uint32_t>(loadPacked(at_ + block_->startBytes + block_->nameBytes, block_->detailBytes));
  }
  /// Of the durations of all events before it.
  [[nodiscard]] std::uint64_t sumBefore() const { return block_->sumBefore + sumUpTo(at_); }
  [[nodiscard]] Event as(EventId id) const { return {id, start(), duration(), name(), detail()}; }

 private:
  [[nodiscard]] std::uint64_t sumUpTo(const std::byte* end) const {
    return loadPacked(end - block_->sumBytes, block_->sumBytes);
  }

  const EventBlock* block_;
  const std::byte* at_;
};

/// Consecutive events, already checked, for tight loops. Positions count from the first of them.
class EventSlice {
 public:
  EventSlice(const EventBlock* blocks, const std::byte* bytes, IndexRange events)
      : blocks_(blocks), bytes_(bytes), events_(events) {}

  [[nodiscard]] std::uint32_t size() const { return events_.size(); }
  [[nodiscard]] PackedEvent operator[](std::uint32_t i) const {
    assert(i < size());
    const std::uint32_t position = events_.first + i;
    const EventBlock& block = blocks_[position / EventBlock::kEvents];
    return {block, bytes_ + block.offsetOf(position)};
  }
  /// The first of some sorted events that starts at or after `time`.
  [[nodiscard]] std::uint32_t firstFrom(IndexRange among, Time time) const {
    return partitionPoint(among, [&](std::uint32_t i) { return (*this)[i].start() < time; });
  }

 private:
  const EventBlock* blocks_;
  const std::byte* bytes_;
  IndexRange events_;
};

/// Events in about nine bytes each, any of which is read in O(1) where it lies. Reading may throw DamagedCache.
struct PackedEvents {
  Column<EventBlock> blocks;
  Column<std::byte> bytes;

  [[nodiscard]] PackedEvent operator[](std::uint32_t position) const {
    const EventBlock& block = blocks[position / EventBlock::kEvents];
    return {block, bytes.slice(block.offsetOf(position) - block.sumBytes, block.sumBytes + block.eventBytes).data() +
                       block.sumBytes};
  }
  [[nodiscard]] EventSlice slice(IndexRange events) const;
  /// The first of some sorted events that starts at or after `time`. O(log n).
  [[nodiscard]] std::uint32_t firstFrom(IndexRange among, Time time) const;
};

}  // namespace warpline
