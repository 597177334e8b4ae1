#pragma once

#include <cstdint>

#include "importers/snapshot/snapshot_records.h"

namespace warpline {

/// The segments and blocks of one GPU at one moment. A snapshot gives them only for its end, so the history is undone
/// from there to find the state that it starts with, and then applied.
class AllocatorState {
 public:
  /// Memory that is reserved but in no block.
  struct Cache {
    std::int64_t bytes = 0;
    std::int64_t largest = 0;
  };

  AllocatorState(const MemoryPieces& segments, const MemoryPieces& blocks);

  /// Both are O(log n), amortized.
  void apply(const AllocatorEntry& entry);
  void undo(const AllocatorEntry& entry);

  [[nodiscard]] const MemoryPieces& blocks() const { return blocks_; }
  [[nodiscard]] double allocatedBytes() const { return allocated_; }
  [[nodiscard]] double reservedBytes() const { return reserved_; }
  /// O(n).
  [[nodiscard]] Cache cache() const;

 private:
  void addBlock(std::int64_t address, const MemoryPiece& block);
  void removeBlock(std::int64_t address);
  void reserve(std::int64_t address, const MemoryPiece& segment);
  /// An expandable segment is released in other parts than it was reserved in.
  void release(std::int64_t start, std::int64_t bytes);

  MemoryPieces segments_;
  MemoryPieces blocks_;
  double allocated_ = 0;
  double reserved_ = 0;
};

}  // namespace warpline
