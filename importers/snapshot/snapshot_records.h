#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "importers/snapshot/pickle.h"
#include "timeline/store/trace_builder.h"

namespace warpline {

/// A block that the allocator has handed out, or a segment that it has reserved.
struct MemoryPiece {
  /// For a block, the size that was asked for.
  std::int64_t bytes = 0;
  /// See Allocation::stack.
  NameId stack = NameId::None;
  /// For a segment: it is mapped into a larger range, so a block may reach into the next one.
  bool isExpandable = false;
};

/// By address.
using MemoryPieces = std::map<std::int64_t, MemoryPiece>;

enum class AllocatorAction : std::uint8_t { Allocate, Free, Reserve, Release, OutOfMemory };

struct AllocatorEntry {
  AllocatorAction action = AllocatorAction::Allocate;
  /// Since 1970. Old versions of PyTorch do not give it.
  std::optional<Time> time;
  std::int64_t address = 0;
  MemoryPiece piece;
  /// For AllocatorAction::OutOfMemory.
  std::int64_t deviceFreeBytes = 0;
};

/// What a snapshot says of one GPU: the state at the end, and a history that may have lost its start.
struct DeviceRecords {
  MemoryPieces segments;
  MemoryPieces blocks;
  std::vector<AllocatorEntry> history;
};

/// By the GPU's ordinal. Sizes and addresses are small enough to add. Stacks become labels of `builder`, with their
/// Python frames alone, and records that cannot be read are reported to it. Linear in the size of the file.
[[nodiscard]] std::map<std::int64_t, DeviceRecords> readSnapshotRecords(const Pickle& pickle, TraceBuilder& builder,
                                                                        const Job& job);

}  // namespace warpline
