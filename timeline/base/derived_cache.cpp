#include "timeline/base/derived_cache.h"

#include <algorithm>
#include <chrono>
#include <set>

namespace warpline {

std::shared_ptr<const void> DerivedCache::find(Entry wanted, const std::function<bool(const std::any&)>& isKey,
                                               const Job& job, const std::function<Result()>& make) {
  std::unique_lock lock(mutex_);
  for (;;) {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.name == wanted.name && entry.type == wanted.type && isKey(entry.key);
    });
    if (found == entries_.end()) break;
    if (found->result.value) {
      entries_.splice(entries_.begin(), entries_, found);
      return found->result.value;
    }
    job.throwIfCanceled();
    changed_.wait_for(lock, std::chrono::milliseconds(10));
  }

  const auto mine = entries_.insert(entries_.begin(), std::move(wanted));
  lock.unlock();
  Result result;
  try {
    result = make();
  } catch (...) {
    lock.lock();
    entries_.erase(mine);
    changed_.notify_all();
    throw;
  }
  lock.lock();
  mine->result = result;
  entries_.splice(entries_.begin(), entries_, mine);
  dropBeyondBudget();
  changed_.notify_all();
  return result.value;
}

void DerivedCache::dropBeyondBudget() {
  // Charging this much for even the smallest result keeps the list short enough to search.
  constexpr std::size_t kLeastBytes = std::size_t{1} << 20;
  std::set<std::string_view> names;
  std::size_t kept = 0;
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const std::size_t bytes = std::max(entry->result.bytes, kLeastBytes);
    const bool isLatestOfName = names.insert(entry->name).second;
    if (isLatestOfName || !entry->result.value || kept + bytes <= kBudgetBytes) {
      kept += bytes;
      ++entry;
    } else {
      entry = entries_.erase(entry);
    }
  }
}

}  // namespace warpline
