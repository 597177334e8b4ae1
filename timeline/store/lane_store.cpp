#include "timeline/store/lane_store.h"

#include <algorithm>
#include <future>
#include <numeric>
#include <utility>

#include "timeline/base/parallel.h"
#include "timeline/base/stable_sort.h"
#include "timeline/store/lane_index.h"
#include "timeline/store/lane_packer.h"

namespace warpline {

LaneStore::LaneStore(Kind kind, std::size_t eventCapacity)
    : starts_(eventCapacity), sums_(eventCapacity + 1), names_(eventCapacity), details_(eventCapacity) {
  columns_.isDerived = kind == Kind::Derived;
  sums_.append(0);
  refreshColumns();
}

std::vector<std::uint32_t> LaneStore::pack(std::span<const RawEvent> events, Packing packing) {
  if (positions_.capacity() < events.size()) positions_ = ScratchArray<std::uint32_t>(events.size());
  positions_.resize(events.size());
  std::vector<std::uint32_t> sizes;
  const auto assign = [&](std::size_t event, std::uint32_t lane) {
    positions_[event] = lane;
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
    if (packing == Packing::Nested && positions_[i] != NestingPacker::kCrosses) continue;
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
  const std::size_t firstEvent = starts_.size();
  std::vector<std::uint32_t> next = pack(events, packing);
  auto end = static_cast<std::uint32_t>(firstEvent);
  for (std::uint32_t& size : next) {
    lanes_.push_back({.events = {end, end + size}, .row = row});
    end += std::exchange(size, end);
  }
  starts_.resize(end);
  sums_.resize(end + std::size_t{1});
  names_.resize(end);
  details_.resize(end);
  for (std::size_t i = 0; i < events.size(); ++i) {
    job.poll(i);
    const std::uint32_t at = positions_[i] = next[positions_[i]]++;
    starts_[at] = events[i].start;
    sums_[at + 1] = static_cast<std::uint64_t>((events[i].end - events[i].start).ns);
    names_[at] = events[i].name;
    details_[at] = events[i].detail;
  }
  std::partial_sum(sums_.begin() + firstEvent, sums_.end(), sums_.begin() + firstEvent);
  refreshColumns();
  return {firstLane, static_cast<std::uint32_t>(lanes_.size())};
}

std::vector<IndexRange> LaneStore::indexLanes(std::size_t nameCount, const Job& job) {
  positions_ = {};
  std::vector<IndexRange> cells(lanes_.size());
  const auto indexAll = [&](IndexRange numbers, std::vector<IndexCell>& made) {
    NameTally tally(nameCount);
    for (std::uint32_t number = numbers.first; number < numbers.last; ++number) {
      const Lane lane(columns_, number);
      cells[number].first = static_cast<std::uint32_t>(made.size());
      indexLane(lane.slice({0, lane.size()}), tally, made, job);
      cells[number].last = static_cast<std::uint32_t>(made.size());
    }
  };
  const auto count = static_cast<std::uint32_t>(lanes_.size());
  const auto middle = static_cast<std::uint32_t>(
      std::ranges::partition_point(
          lanes_,
          [this](const LaneRecord& lane) { return lane.events.first + lane.events.size() / 2 < starts_.size() / 2; }) -
      lanes_.begin());
  std::vector<IndexCell> later;
  auto second = std::async(shardCountFor(starts_.size()) > 1 ? std::launch::async : std::launch::deferred, [&] {
    indexAll({middle, count}, later);
  });
  indexAll({0, middle}, cells_);
  second.get();
  const auto before = static_cast<std::uint32_t>(cells_.size());
  for (IndexRange& range : std::span(cells).subspan(middle)) range = {range.first + before, range.last + before};
  cells_.insert(cells_.end(), later.begin(), later.end());
  return cells;
}

void LaneStore::adoptIndex(const std::vector<IndexRange>& cells) {
  for (std::size_t number = 0; number < cells.size(); ++number) lanes_[number].cells = cells[number];
  refreshColumns();
}

void LaneStore::refreshColumns() {
  columns_.lanes = Column<LaneRecord>(lanes_);
  columns_.starts = Column<Time>(starts_.span());
  columns_.sums = Column<std::uint64_t>(sums_.span());
  columns_.names = Column<NameId>(names_.span());
  columns_.details = Column<std::uint32_t>(details_.span());
  columns_.cells = Column<IndexCell>(cells_);
}

}  // namespace warpline
