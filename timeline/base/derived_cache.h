#pragma once

#include <any>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string_view>
#include <typeindex>
#include <vector>

#include "timeline/base/job.h"

namespace warpline {

/// Keeps what has been worked out from data that never changes, so that all who need it share one result.
///
/// A result is known by a name, which says what it is, and by a key, which says what it is about. When the results with
/// keys exceed the budget, the least recently used are dropped, except for the latest of each name. Thread-safe: while
/// one thread makes a result, others that want it wait, and if it fails or is canceled, the next one makes it. A result
/// must not own the cache's owner, which would then never be freed.
class DerivedCache {
 public:
  static constexpr std::size_t kBudgetBytes = std::size_t{512} << 20;

  /// `make()` returns a T, and `bytesOf(T)` the memory that it holds. Keys are compared with ==. Waiting ends when
  /// `job` is canceled.
  template <typename T, typename Key, typename Make, typename BytesOf>
  [[nodiscard]] std::shared_ptr<const T> get(std::string_view name, const Key& key, const Job& job, Make make,
                                             BytesOf bytesOf) {
    const auto isKey = [&key](const std::any& other) {
      const Key* same = std::any_cast<Key>(&other);
      return same != nullptr && *same == key;
    };
    const auto makeAndMeasure = [&] {
      const auto value = std::make_shared<const T>(make());
      return Result{value, bytesOf(*value)};
    };
    return std::static_pointer_cast<const T>(find({name, typeid(T), key}, isKey, job, makeAndMeasure));
  }

  /// The one result of its name, which lives as long as the cache.
  template <typename T, typename Make>
  [[nodiscard]] const T& single(std::string_view name, const Job& job, Make make) {
    return *get<T>(name, 0, job, make, [](const T& /*value*/) { return std::size_t{0}; });
  }

 private:
  struct Result {
    /// Null while it is being made.
    std::shared_ptr<const void> value;
    std::size_t bytes = 0;
  };
  struct Entry {
    std::string_view name;
    std::type_index type;
    std::any key;
    Result result;
  };

  std::shared_ptr<const void> find(Entry wanted, const std::function<bool(const std::any&)>& isKey, const Job& job,
                                   const std::function<Result()>& make);
  void dropBeyondBudget();

  std::mutex mutex_;
  std::condition_variable changed_;
  /// The most recently used first.
  std::list<Entry> entries_;
};

/// The memory of a vector's own elements.
template <typename T>
[[nodiscard]] std::size_t bytesIn(const std::vector<T>& values) {
  return values.capacity() * sizeof(T);
}

}  // namespace warpline
