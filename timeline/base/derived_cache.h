#pragma once

#include <any>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <typeindex>

#include "timeline/base/job.h"

namespace warpline {

/// Keeps what has been worked out from data that never changes, so that all who need it share one result.
///
/// A result is known by its type and a key. The few most recently used of each type are kept, so one that has no key
/// stays for good. Thread-safe: while one thread makes a result, others that want it wait, and if it fails or is
/// canceled, the next one makes it. A result must not own the cache's owner, which would then never be freed.
class DerivedCache {
 public:
  static constexpr std::size_t kKeptOfEachType = 4;

  /// `make()` returns a T. Keys are compared with ==. Waiting ends when `job` is canceled.
  template <typename T, typename Key, typename Make>
  [[nodiscard]] std::shared_ptr<const T> get(const Key& key, const Job& job, Make make) {
    const auto isKey = [&key](const std::any& other) {
      const Key* same = std::any_cast<Key>(&other);
      return same != nullptr && *same == key;
    };
    return std::static_pointer_cast<const T>(
        find({typeid(T), key}, isKey, job, [&make] { return std::make_shared<const T>(make()); }));
  }

  /// The one result of its type, which lives as long as the cache.
  template <typename T, typename Make>
  [[nodiscard]] const T& single(const Job& job, Make make) {
    return *get<T>(0, job, make);
  }

 private:
  struct Entry {
    std::type_index type;
    std::any key;
    /// Null while it is being made.
    std::shared_ptr<const void> result;
  };

  std::shared_ptr<const void> find(Entry wanted, const std::function<bool(const std::any&)>& isKey, const Job& job,
                                   const std::function<std::shared_ptr<const void>()>& make);

  std::mutex mutex_;
  std::condition_variable changed_;
  /// The most recently used first.
  std::list<Entry> entries_;
};

}  // namespace warpline
