#include "timeline/model/shares.h"

#include <future>
#include <vector>

namespace warpline {

void forEachShare(std::size_t count, const std::function<void(Share)>& work) {
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < count; ++i) others.push_back(std::async(std::launch::async, work, Share{i, count}));
  work({0, count});
  for (std::future<void>& other : others) other.get();
}

}  // namespace warpline
