#pragma once

#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/lane.h"
#include "timeline/model/row.h"
#include "timeline/store/event_packer.h"

namespace warpline {

/// Owns lanes while they are laid out and indexed: a trace's stored and derived lanes, and those that views derive.
class LaneStore {
 public:
  enum class Kind : std::uint8_t { Stored, Derived };

  explicit LaneStore(Kind kind) { columns_.isDerived = kind == Kind::Derived; }
  LaneStore(const LaneStore&) = delete;
  LaneStore& operator=(const LaneStore&) = delete;

  /// Sorts a row's events, whose times must be valid, and spreads them over new lanes, which it returns.
  IndexRange addRow(RowId row, std::span<RawEvent> events, Packing packing, const Job& job);
  /// The positions of the last addRow()'s events, as that sorted them, in the order in which they are stored.
  [[nodiscard]] std::span<const std::uint32_t> order() const { return order_.span(); }
  [[nodiscard]] std::uint32_t eventCount() const { return events_.size(); }
  /// Call once, after the last row. Until then columns() is empty.
  void finish(std::size_t nameCount, const Job& job) {
    seal();
    adoptIndex(indexLanes(nameCount, job));
  }
  /// The same in three steps. After the first, other threads may read the lanes.
  void seal();
  [[nodiscard]] std::vector<IndexRange> indexLanes(std::size_t nameCount, const Job& job);
  void adoptIndex(const std::vector<IndexRange>& cells);

  [[nodiscard]] const LaneColumns& columns() const { return columns_; }

 private:
  /// Sets laneOfEvent_, and returns the size of each lane.
  std::vector<std::uint32_t> pack(std::span<const RawEvent> events, Packing packing);

  std::vector<LaneRecord> lanes_;
  EventPacker events_;
  SpillFile cells_;
  ScratchArray<std::uint32_t> laneOfEvent_;
  ScratchArray<std::uint32_t> order_;
  LaneColumns columns_;
};

}  // namespace warpline
