#include "timeline/base/derived_cache.h"

#include <algorithm>
#include <chrono>

namespace warpline {

std::shared_ptr<const void> DerivedCache::find(Entry wanted, const std::function<bool(const std::any&)>& isKey,
                                               const Job& job,
                                               const std::function<std::shared_ptr<const void>()>& make) {
  const std::type_index type = wanted.type;
  std::unique_lock lock(mutex_);
  for (;;) {
    const auto found =
        std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.type == type && isKey(entry.key); });
    if (found == entries_.end()) break;
    if (found->result) {
      entries_.splice(entries_.begin(), entries_, found);
      return found->result;
    }
    job.throwIfCanceled();
    changed_.wait_for(lock, std::chrono::milliseconds(10));
  }

  const auto mine = entries_.insert(entries_.begin(), std::move(wanted));
  lock.unlock();
  std::shared_ptr<const void> result;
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
  std::size_t kept = 0;
  entries_.remove_if(
      [&](const Entry& entry) { return entry.type == type && entry.result && ++kept > kKeptOfEachType; });
  changed_.notify_all();
  return result;
}

}  // namespace warpline
