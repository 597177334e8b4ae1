#include "timeline/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace warpline {

void forEachShard(std::size_t count, const std::function<void(Shard)>& work) {
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < count; ++i) others.push_back(std::async(std::launch::async, work, Shard{i, count}));
  work({0, count});
  for (std::future<void>& other : others) other.get();
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t kMostThreads = 8;
  std::atomic<std::size_t> next = 0;
  const std::size_t threads = std::min({count, std::size_t{std::thread::hardware_concurrency()}, kMostThreads});
  forEachShard(std::max<std::size_t>(threads, 1), [&](Shard /*thread*/) {
    try {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      throw;
    }
  });
}

}  // namespace warpline
