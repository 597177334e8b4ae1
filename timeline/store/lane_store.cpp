#include "timeline/store/lane_store.h"

#include <algorithm>
#include <future>
#include <utility>

#include "timeline/base/parallel.h"
#include "timeline/base/stable_sort.h"
#include "timeline/store/lane_index.h"
#include "timeline/store/lane_packer.h"

namespace warpline {

std::vector<std::uint32_t> LaneStore::pack(std::span<const RawEvent> events, Packing packing) {
  std::vector<std::uint32_t> sizes;
  const auto assign = [&](std::size_t event, std::uint32_t lane) {
    laneOfEvent_[event] = lane;
    if (lane == NestingPacker::kCrosses) return;
    if (lane >= sizes.size()) sizes.resize(lane + std::size_t{1});
    ++sizes[lane];
  };
  if (packing == Packing::Nested) {
    NestingPacker nesting;
    for (std::size_t i = 0; i < events.size(); ++i) assign(i, nesting.place({events[i].start, events[i].end}));
  }
  const auto depth = static_cast<std::uint32_t>(sizes.size());
  FirstFreePacker firstFree;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (packing == Packing::Nested && laneOfEvent_[i] != NestingPacker::kCrosses) continue;
    assign(i, depth + firstFree.place({events[i].start, events[i].end}));
  }
  return sizes;
}

IndexRange LaneStore::addRow(RowId row, std::span<RawEvent> events, Packing packing, const Job& job) {
  // Of two that start together, the longer encloses the shorter; without nesting, an instant fits before its neighbor.
  const bool longerFirst = packing == Packing::Nested;
  const auto isBefore = [longerFirst](const RawEvent& a, const RawEvent& b) {
    if (a.start != b.start) return a.start < b.start;
    return longerFirst ? a.end > b.end : a.end < b.end;
  };
  stableSort(events, isBefore, job);

  const auto firstLane = static_cast<std::uint32_t>(lanes_.size());
  for (ScratchArray<std::uint32_t>* array : {&laneOfEvent_, &order_}) {
    if (array->capacity() < events.size()) *array = ScratchArray<std::uint32_t>(events.size() + events.size() / 8);
    array->resize(events.size());
  }
  std::vector<std::uint32_t> next = pack(events, packing);
  std::uint32_t end = 0;
  for (std::uint32_t& size : next) {
    lanes_.push_back({.events = {events_.size() + end, events_.size() + end + size}, .row = row});
    end += std::exchange(size, end);
  }
  for (std::uint32_t i = 0; i < events.size(); ++i) order_[next[laneOfEvent_[i]]++] = i;
  for (std::size_t i = 0; i < events.size(); ++i) {
    job.poll(i);
    events_.append(events[order_[i]]);
  }
  return {firstLane, static_cast<std::uint32_t>(lanes_.size())};
}

void LaneStore::seal() {
  laneOfEvent_ = {};
  order_ = {};
  columns_.lanes = Column<LaneRecord>(lanes_);
  columns_.events = events_.finish();
}

std::vector<IndexRange> LaneStore::indexLanes(std::size_t nameCount, const Job& job) {
  const auto countIn = [](const SpillFile& made) {
    return static_cast<std::uint32_t>(made.size() / sizeof(IndexCell));
  };
  std::vector<IndexRange> cells(lanes_.size());
  const auto indexAll = [&](IndexRange numbers, SpillFile& made) {
    NameTally tally(nameCount);
    for (std::uint32_t number = numbers.first; number < numbers.last; ++number) {
      cells[number].first = countIn(made);
      indexLane(Lane(columns_, number).all(), tally, made, job);
      cells[number].last = countIn(made);
    }
  };
  const auto count = static_cast<std::uint32_t>(lanes_.size());
  const auto middle = static_cast<std::uint32_t>(
      std::ranges::partition_point(
          lanes_,
          [this](const LaneRecord& lane) { return lane.events.first + lane.events.size() / 2 < eventCount() / 2; }) -
      lanes_.begin());
  SpillFile later;
  auto second = std::async(shardCountFor(eventCount()) > 1 ? std::launch::async : std::launch::deferred, [&] {
    indexAll({middle, count}, later);
  });
  indexAll({0, middle}, cells_);
  second.get();
  const std::uint32_t before = countIn(cells_);
  for (IndexRange& range : std::span(cells).subspan(middle)) range = {range.first + before, range.last + before};
  cells_.append(later.bytes());
  return cells;
}

void LaneStore::adoptIndex(const std::vector<IndexRange>& cells) {
  for (std::size_t number = 0; number < cells.size(); ++number) lanes_[number].cells = cells[number];
  columns_.cells = Column<IndexCell>(cells_.as<IndexCell>());
}

}  // namespace warpline
