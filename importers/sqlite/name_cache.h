#pragma once

#include <unordered_map>
#include <vector>

#include "timeline/base/ids.h"

namespace warpline {

/// Remembers what was worked out for an id, since millions of rows share a few. Small ids cost one lookup in an array.
class NameCache {
 public:
  template <typename Make>
  NameId get(std::int64_t id, Make make) {
    constexpr std::int64_t kLargestDense = 1 << 20;
    const bool isDense = id >= 0 && id < kLargestDense;
    if (isDense && id >= std::ssize(dense_)) dense_.resize(static_cast<std::size_t>(id) + 1, NameId::None);
    NameId& name = isDense ? dense_[static_cast<std::size_t>(id)] : sparse_.try_emplace(id, NameId::None).first->second;
    if (name == NameId::None) name = make();
    return name;
  }

 private:
  std::vector<NameId> dense_;
  std::unordered_map<std::int64_t, NameId> sparse_;
};

}  // namespace warpline
