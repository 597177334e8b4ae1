#pragma once

#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/lane.h"
#include "timeline/model/row.h"
#include "timeline/platform/scratch.h"
#include "timeline/store/raw_event.h"

namespace warpline {

/// Owns lanes while they are laid out and indexed: a trace's stored and derived lanes, and those that views derive.
class LaneStore {
 public:
  enum class Kind : std::uint8_t { Stored, Derived };

  LaneStore(Kind kind, std::size_t eventCapacity);
  LaneStore(const LaneStore&) = delete;
  LaneStore& operator=(const LaneStore&) = delete;

  /// Sorts a row's events, whose times must be valid, and spreads them over new lanes, which it returns.
  IndexRange addRow(RowId row, std::span<RawEvent> events, Packing packing, const Job& job);
  /// Where each event of the last addRow(), as that sorted them, now stands in columns().
  [[nodiscard]] std::span<const std::uint32_t> positions() const { return positions_.span(); }
  /// Call once, after the last row.
  void buildIndex(std::size_t nameCount, const Job& job) { adoptIndex(indexLanes(nameCount, job)); }
  /// The same in two steps. Other threads may read the lanes during the first.
  [[nodiscard]] std::vector<IndexRange> indexLanes(std::size_t nameCount, const Job& job);
  void adoptIndex(const std::vector<IndexRange>& cells);

  [[nodiscard]] const LaneColumns& columns() const { return columns_; }

 private:
  /// Sets positions_ to each event's lane, and returns the size of each lane.
  std::vector<std::uint32_t> pack(std::span<const RawEvent> events, Packing packing);
  void refreshColumns();

  std::vector<LaneRecord> lanes_;
  ScratchArray<Time> starts_;
  ScratchArray<std::uint64_t> sums_;
  ScratchArray<NameId> names_;
  ScratchArray<std::uint32_t> details_;
  std::vector<IndexCell> cells_;
  ScratchArray<std::uint32_t> positions_;
  LaneColumns columns_;
};

}  // namespace warpline
