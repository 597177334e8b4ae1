#include "importers/snapshot/allocator_state.h"

#include <algorithm>
#include <iterator>

namespace warpline {

AllocatorState::AllocatorState(const MemoryPieces& segments, const MemoryPieces& blocks) {
  for (const auto& [address, segment] : segments) reserve(address, segment);
  for (const auto& [address, block] : blocks) addBlock(address, block);
}

void AllocatorState::apply(const AllocatorEntry& entry) {
  if (entry.action == AllocatorAction::Allocate) addBlock(entry.address, entry.piece);
  if (entry.action == AllocatorAction::Free) removeBlock(entry.address);
  if (entry.action == AllocatorAction::Reserve) reserve(entry.address, entry.piece);
  if (entry.action == AllocatorAction::Release) release(entry.address, entry.piece.bytes);
}

void AllocatorState::undo(const AllocatorEntry& entry) {
  if (entry.action == AllocatorAction::Allocate) removeBlock(entry.address);
  if (entry.action == AllocatorAction::Free) addBlock(entry.address, entry.piece);
  if (entry.action == AllocatorAction::Reserve) release(entry.address, entry.piece.bytes);
  if (entry.action == AllocatorAction::Release) reserve(entry.address, entry.piece);
}

AllocatorState::Cache AllocatorState::cache() const {
  // The allocator rounds each request up to a multiple of this.
  constexpr std::int64_t kGrain = 512;
  Cache cache;
  const auto count = [&cache](std::int64_t gap) {
    cache.bytes += std::max<std::int64_t>(gap, 0);
    cache.largest = std::max(cache.largest, gap);
  };
  for (auto segment = segments_.begin(); segment != segments_.end();) {
    std::int64_t from = segment->first;
    std::int64_t end = from + segment->second.bytes;
    const bool joins = segment->second.isExpandable;
    for (++segment; joins && segment != segments_.end() && segment->first == end && segment->second.isExpandable;
         ++segment)
      end += segment->second.bytes;
    for (auto block = blocks_.lower_bound(from); block != blocks_.end() && block->first < end; ++block) {
      count(block->first - from);
      from = std::max(from, block->first + (block->second.bytes + kGrain - 1) / kGrain * kGrain);
    }
    count(end - from);
  }
  return cache;
}

void AllocatorState::addBlock(std::int64_t address, const MemoryPiece& block) {
  removeBlock(address);
  blocks_[address] = block;
  allocated_ += static_cast<double>(block.bytes);
}

void AllocatorState::removeBlock(std::int64_t address) {
  if (const auto block = blocks_.extract(address)) allocated_ -= static_cast<double>(block.mapped().bytes);
}

void AllocatorState::reserve(std::int64_t address, const MemoryPiece& segment) {
  if (segment.bytes == 0) return;
  release(address, segment.bytes);
  segments_[address] = segment;
  reserved_ += static_cast<double>(segment.bytes);
}

void AllocatorState::release(std::int64_t start, std::int64_t bytes) {
  const std::int64_t end = start + bytes;
  auto segment = segments_.lower_bound(start);
  if (segment != segments_.begin() && std::prev(segment)->first + std::prev(segment)->second.bytes > start) --segment;
  while (segment != segments_.end() && segment->first < end) {
    const std::int64_t first = segment->first;
    const std::int64_t last = first + segment->second.bytes;
    const bool isExpandable = segment->second.isExpandable;
    segment = segments_.erase(segment);
    reserved_ -= static_cast<double>(std::min(last, end) - std::max(first, start));
    if (first < start) segments_[first] = {.bytes = start - first, .isExpandable = isExpandable};
    if (last > end) segments_[end] = {.bytes = last - end, .isExpandable = isExpandable};
  }
}

}  // namespace warpline
