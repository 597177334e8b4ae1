#include "timeline/store/interner.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <utility>

namespace warpline {

std::uint64_t hashBytes(const void* data, std::size_t size, std::uint64_t seed) {
  return XXH3_64bits_withSeed(data, size, seed);
}

std::uint32_t HashIndex::add(std::uint64_t hash) {
  if (++count_ * std::size_t{2} > slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.positionPlusOne != 0) insert(slot);
    }
  }
  insert({static_cast<std::uint32_t>(hash), count_});
  return count_ - 1;
}

void HashIndex::insert(Slot slot) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = slot.tag & mask;
  while (slots_[at].positionPlusOne != 0) at = (at + 1) & mask;
  slots_[at] = slot;
}

RecentTexts::Hash RecentTexts::hashOf(std::string_view text) {
  return std::bit_cast<Hash>(XXH3_128bits(text.data(), text.size()));
}

}  // namespace warpline
