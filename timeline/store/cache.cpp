#include "timeline/store/cache.h"

#include <fmt/core.h>

#include <algorithm>

#include "timeline/base/number_parsing.h"
#include "timeline/platform/folders.h"
#include "timeline/store/interner.h"
#include "timeline/store/store_file.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStoreEnding = ".warpline";

std::string storeName(const Path& source, std::string_view options) {
  std::string key = fmt::format("{}\n{}\n{}", kStoreVersion, fileIdentity(source), options);
  // A database's newest rows may be in its write-ahead log.
  if (const Path log = fs::weakly_canonical(source).string() + "-wal"; fs::exists(log)) key += fileIdentity(log);
  return fmt::format("{:016x}{:016x}{}", hashBytes(key.data(), key.size(), 0), hashBytes(key.data(), key.size(), 1),
                     kStoreEnding);
}

std::shared_ptr<const Trace> openIfValid(const Path& store) {
  try {
    std::shared_ptr<const Trace> trace = openStore(store);
    // Reading them checks their block, which every caller needs first.
    static_cast<void>(trace->facts());
    std::error_code ignored;
    fs::last_write_time(store, fs::file_time_type::clock::now(), ignored);
    return trace;
  } catch (const DamagedCache&) {
    return nullptr;
  } catch (const std::system_error&) {
    return nullptr;
  }
}

}  // namespace

std::uint64_t cacheLimitBytes() {
  const std::string text = environmentVariable("WARPLINE_CACHE_LIMIT").value_or("20G");
  const std::int64_t bytes = parseBytes(text).value_or(-1);
  if (bytes < 0)
    throw InputError("WARPLINE_CACHE_LIMIT is '" + text + "', which is not a size.", "Set it to a size such as 500G.");
  return static_cast<std::uint64_t>(bytes);
}

std::shared_ptr<const Trace> openCached(const Path& source, std::string_view options,
                                        const std::function<void(const Path&)>& build) {
  const Path store = writableCacheFolder() / storeName(source, options);
  if (std::shared_ptr<const Trace> trace = openIfValid(store)) return trace;
  const std::uint64_t limit = cacheLimitBytes();
  build(store);
  std::shared_ptr<const Trace> trace = openStore(store);
  trimCache(store.parent_path(), limit, store);
  return trace;
}

std::vector<CacheEntry> listCache(const Path& folder) {
  std::vector<CacheEntry> entries;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() != kStoreEnding) continue;
    CacheEntry found{entry.path(), entry.file_size(error), entry.last_write_time(error)};
    if (!error) entries.push_back(std::move(found));
  }
  std::ranges::sort(entries, std::greater<>(), &CacheEntry::lastUse);
  return entries;
}

void trimCache(const Path& folder, std::uint64_t limitBytes, const Path& keep) {
  std::error_code ignored;
  std::uint64_t kept = 0;
  for (const CacheEntry& entry : listCache(folder)) {
    kept += entry.bytes;
    if (kept > limitBytes && entry.path != keep) fs::remove(entry.path, ignored);
  }
  const auto abandoned = fs::file_time_type::clock::now() - std::chrono::hours(24);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    const bool isOurs = name.starts_with("work.") || name.find(std::string(kStoreEnding) + ".") != std::string::npos;
    if (isOurs && name.ends_with(kUnfinishedEnding) && entry.last_write_time(ignored) < abandoned) {
      fs::remove_all(entry.path(), ignored);
    }
  }
}

}  // namespace warpline
