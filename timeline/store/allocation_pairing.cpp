#include "timeline/store/allocation_pairing.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace warpline {

std::vector<Allocation> pairAllocations(std::vector<MemoryChange> changes) {
  std::ranges::stable_sort(changes, {}, &MemoryChange::time);
  std::vector<Allocation> allocations;
  std::map<std::tuple<RowId, RowId, std::int64_t>, std::size_t> live;
  for (const MemoryChange& change : changes) {
    const std::tuple key(change.counter, change.process, change.address);
    // A block whose free was lost ends when its address is used again.
    if (const auto block = live.extract(key)) allocations[block.mapped()].span.end = change.time;
    if (change.bytes <= 0) continue;
    live.emplace(key, allocations.size());
    allocations.push_back({{change.time, kAllTime.end},
                           change.bytes,
                           change.counter,
                           change.thread != RowId::None ? change.thread : change.process,
                           change.stack});
  }
  return allocations;
}

}  // namespace warpline
