#pragma once

#include <algorithm>
#include <span>

#include "timeline/base/job.h"

namespace warpline {

/// A stable merge sort that answers `job` within a moment, and takes O(n) where the items are nearly in order, as
/// recorded events are. Its extra memory is no more than the items that are out of place.
template <typename T, typename IsBefore>
void stableSort(std::span<T> items, IsBefore isBefore, const Job& job) {
  constexpr std::size_t kSmall = 32;
  if (items.size() <= kSmall) {
    for (auto item = items.begin(); item != items.end(); ++item) {
      if (item == items.begin() || !isBefore(*item, *(item - 1))) continue;
      std::rotate(std::upper_bound(items.begin(), item, *item, isBefore), item, item + 1);
    }
    return;
  }
  const std::size_t half = items.size() / 2;
  stableSort(items.first(half), isBefore, job);
  stableSort(items.subspan(half), isBefore, job);
  job.throwIfCanceled();
  const auto middle = items.begin() + static_cast<std::ptrdiff_t>(half);
  if (!isBefore(*middle, *(middle - 1))) return;
  std::inplace_merge(std::upper_bound(items.begin(), middle, *middle, isBefore), middle,
                     std::lower_bound(middle, items.end(), *(middle - 1), isBefore), isBefore);
}

}  // namespace warpline
