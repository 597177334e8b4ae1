#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"
#include "timeline/platform/file.h"

// Imported traces are kept in writableCacheFolder(), under a key that changes with the source, the import options and
// the store's version. Anything there may be deleted at any time, and programs may share the folder without locks.

namespace warpline {

/// The least recently used stores are removed once the cache is larger than this: $WARPLINE_CACHE_LIMIT, or 20 GiB.
[[nodiscard]] std::uint64_t cacheLimitBytes();

/// Text that changes whenever the content of a trace's file does, or that of its write-ahead log.
[[nodiscard]] std::string sourceIdentity(const Path& source);

/// One of the traces of a file. An archive may hold many.
struct TraceMember {
  /// Empty if it is the whole file.
  std::string name;
  /// Null for a member of an archive that is no trace.
  std::shared_ptr<const Trace> trace;
};

/// Where an import puts the traces of one file.
class StoreList {
 public:
  /// The stores are named after `stem`.
  explicit StoreList(Path stem) : stem_(std::move(stem)) {}

  /// Has `write` write the member's store to the given path.
  void add(const std::string& name, const std::function<void(const Path&)>& write);
  void skip(const std::string& name) { members_.push_back({name, nullptr}); }

  [[nodiscard]] const std::vector<TraceMember>& members() const { return members_; }

 private:
  Path stem_;
  std::vector<TraceMember> members_;
};

/// The files that one command has opened, whose stores it never evicts to make room for its next. Thread-safe.
class StoresInUse {
 public:
  void add(const std::string& stem);
  [[nodiscard]] bool contains(const std::string& stem) const;
  /// Call for each store that is added to the cache. Trimming reads the whole folder, so of hundreds of small files
  /// only the first and a few more are worth it. It says which those are.
  [[nodiscard]] bool isTimeToTrim(std::uint64_t addedBytes, std::uint64_t limitBytes);

 private:
  mutable std::mutex mutex_;
  std::set<std::string> stems_;
  std::optional<std::uint64_t> bytesSinceTrim_;
};

/// Opens the stores for `source` and `options`; if one is missing or damaged, has `build` write them all.
[[nodiscard]] std::vector<TraceMember> openCached(const Path& source, std::string_view options, StoresInUse& inUse,
                                                  const std::function<void(StoreList&)>& build);

/// Opens the copy of a store from another machine that `key` names. If there is none, `fetch` must complete the file
/// that it is given, which keeps what an earlier try has put there. Throws DamagedCache if that is then no valid store.
[[nodiscard]] std::shared_ptr<const Trace> openFetched(std::string_view key, StoresInUse& inUse, const Job& job,
                                                       const std::function<void(const Path&)>& fetch);

/// A file beside a store for what has been worked out from it. It is removed with the store.
[[nodiscard]] Path summaryOfStore(const Path& store);

struct CacheEntry {
  Path path;
  std::uint64_t bytes = 0;
  std::filesystem::file_time_type lastUse;
};

/// The stores in `folder`, most recently used first.
[[nodiscard]] std::vector<CacheEntry> listCache(const Path& folder);

/// What imports that were killed have left in `folder`.
[[nodiscard]] std::vector<CacheEntry> listLeftovers(const Path& folder);

/// Removes the oldest stores until `limitBytes` holds, but none that is in use; and leftovers. Those may be the
/// work of another machine that shares the folder, so unless the limit is 0 they must be an hour old.
void trimCache(const Path& folder, std::uint64_t limitBytes, const StoresInUse& inUse = {});

}  // namespace warpline
