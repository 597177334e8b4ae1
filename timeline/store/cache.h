#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "timeline/model/trace.h"
#include "timeline/platform/file.h"

// Imported traces are kept in writableCacheFolder(), under a key that changes with the source, the import options and
// the store's version. Anything there may be deleted at any time, and programs may share the folder without locks.

namespace warpline {

/// The least recently used stores are removed once the cache is larger than this: $WARPLINE_CACHE_LIMIT, or 20 GiB.
[[nodiscard]] std::uint64_t cacheLimitBytes();

/// Text that changes whenever the content of a trace's file does, or that of its write-ahead log.
[[nodiscard]] std::string sourceIdentity(const Path& source);

/// Opens the store for `source` and `options`; if it is missing or damaged, has `build` write it to the given path.
[[nodiscard]] std::shared_ptr<const Trace> openCached(const Path& source, std::string_view options,
                                                      const std::function<void(const Path&)>& build);

struct CacheEntry {
  Path path;
  std::uint64_t bytes = 0;
  std::filesystem::file_time_type lastUse;
};

/// The stores in `folder`, most recently used first.
[[nodiscard]] std::vector<CacheEntry> listCache(const Path& folder);

/// What imports that were killed have left in `folder`.
[[nodiscard]] std::vector<CacheEntry> listLeftovers(const Path& folder);

/// Removes the oldest stores until `limitBytes` holds, but never `keep`; and leftovers. Those may be the work of
/// another machine that shares the folder, so unless the limit is 0 they must be an hour old.
void trimCache(const Path& folder, std::uint64_t limitBytes, const Path& keep = {});

}  // namespace warpline
