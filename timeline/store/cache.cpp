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
  std::string key = fmt::format("{}\n{}\n{}", kStoreVersion, sourceIdentity(source), options);
  // Two builds of one version may lay their records out differently.
  TraceColumns().forEach([&key]<typename T>(const Column<T>& /*column*/) { key += fmt::format(" {}", sizeof(T)); });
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

std::string sourceIdentity(const Path& source) {
  std::string identity = fileIdentity(source);
  if (const Path log = fs::weakly_canonical(source).string() + "-wal"; fs::exists(log)) identity += fileIdentity(log);
  return identity;
}

std::uint64_t cacheLimitBytes() {
  const std::string text = environmentVariable("WARPLINE_CACHE_LIMIT").value_or("20G");
  const std::int64_t bytes = parseBytes(text).value_or(-1);
  if (bytes < 0)
    throw InputError("WARPLINE_CACHE_LIMIT is '" + text + "', which is not a size.", "Set it to a size such as 500G.");
  return static_cast<std::uint64_t>(bytes);
}

std::shared_ptr<const Trace> openCached(const Path& source, std::string_view options,
                                        const std::function<void(const Path&)>& build) {
  const std::string name = storeName(source, options);
  // The usual folder may hold the trace although it cannot be written to.
  if (std::shared_ptr<const Trace> trace = openIfValid(cacheFolder() / name)) return trace;
  const Path store = writableCacheFolder() / name;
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

std::vector<CacheEntry> listLeftovers(const Path& folder) {
  std::vector<CacheEntry> entries;
  std::error_code error;
  for (const Leftover& leftover : leftoversIn(folder)) {
    if (leftover.target != "work" && leftover.target != "scratch" && !leftover.target.ends_with(kStoreEnding)) continue;
    CacheEntry& entry = entries.emplace_back(CacheEntry{leftover.path, 0, fs::last_write_time(leftover.path, error)});
    const auto count = [&](const fs::directory_entry& file) {
      const std::uint64_t bytes = file.file_size(error);
      entry.bytes += error ? 0 : bytes;
    };
    count(fs::directory_entry(leftover.path, error));
    std::ranges::for_each(fs::recursive_directory_iterator(leftover.path, error), count);
  }
  return entries;
}

void trimCache(const Path& folder, std::uint64_t limitBytes, const Path& keep) {
  std::error_code ignored;
  std::uint64_t kept = 0;
  for (const CacheEntry& entry : listCache(folder)) {
    kept += entry.bytes;
    if (kept > limitBytes && entry.path != keep) fs::remove(entry.path, ignored);
  }
  const auto abandoned = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (const CacheEntry& entry : listLeftovers(folder)) {
    if (limitBytes == 0 || entry.lastUse < abandoned) fs::remove_all(entry.path, ignored);
  }
}

}  // namespace warpline
