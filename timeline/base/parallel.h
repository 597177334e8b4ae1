#pragma once

#include <cstdint>
#include <functional>

#include "timeline/base/ids.h"

namespace warpline {

/// One of the equal parts into which a long scan is cut, so that they can run in parallel.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  [[nodiscard]] IndexRange of(IndexRange whole) const {
    const auto edge = [&](std::size_t i) { return whole.first + static_cast<std::uint32_t>(whole.size() * i / count); };
    return {edge(index), edge(index + 1)};
  }
  [[nodiscard]] IndexRange of(std::size_t size) const { return of({0, static_cast<std::uint32_t>(size)}); }
};

/// How many shards suit a scan of that many steps. The machine plays no part, so results are the same on all.
[[nodiscard]] constexpr std::size_t shardCountFor(std::size_t steps) { return steps < 4096 ? 1 : 4; }

/// Runs each shard on a thread, and waits for all. Throws what the first one that failed threw.
void forEachShard(std::size_t count, const std::function<void(Shard)>& work);

/// Runs `work(i)` for each i below `count`, on a thread for each core, up to eight. After a failure none is begun.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace warpline
