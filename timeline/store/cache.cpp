#include "timeline/store/cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>

#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"
#include "timeline/store/interner.h"
#include "timeline/store/store_file.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

/// A file with several traces has a store for each, and a list of their names.
constexpr const char* kListEnding = ".members";
constexpr const char* kSummaryEnding = ".summary";
constexpr char kTraceMark = '+';
constexpr char kSkippedMark = '-';

std::string storeStem(std::string_view identity, std::string_view options) {
  std::string key = fmt::format("{}\n{}\n{}", kStoreVersion, identity, options);
  // Two builds of one version may lay their records out differently.
  TraceColumns().forEach([&key]<typename T>(const Column<T>& /*column*/) { key += fmt::format(" {}", sizeof(T)); });
  return fmt::format("{:016x}{:016x}", hashBytes(key.data(), key.size(), 0), hashBytes(key.data(), key.size(), 1));
}

Path storeOf(const Path& stem, std::string_view member, std::size_t position) {
  return stem.string() + (member.empty() ? "" : fmt::format("-{}", position)) + kStoreEnding;
}

/// What the stores and the list of one file have in common.
std::string stemOf(const Path& store) {
  const std::string name = store.stem().string();
  return name.substr(0, name.find('-'));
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

/// Where an open file cannot be replaced in one step, another import of the same file takes the store away for a
/// moment.
std::shared_ptr<const Trace> openJustWritten(const Path& store) {
  constexpr int kTries = 10;
  for (int tries = 1;; ++tries) {
    try {
      return openStore(store);
    } catch (const std::system_error&) {
      if (tries == kTries) throw;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
}

/// Another program may have evicted the store already.
std::uint64_t sizeOrZero(const Path& store) {
  std::error_code error;
  const std::uint64_t bytes = fs::file_size(store, error);
  return error ? 0 : bytes;
}

std::string withChecksum(const std::string& text) {
  return fmt::format("{}{:016x}", text, hashBytes(text.data(), text.size()));
}

void writeMemberList(const Path& stem, const std::vector<TraceMember>& members) {
  std::string text;
  for (const TraceMember& member : members) text += (member.trace ? kTraceMark : kSkippedMark) + member.name + '\0';
  TextFile file(stem.string() + kListEnding, Readers::OwnerOnly);
  file.write(withChecksum(text));
  file.commit();
}

/// Empty unless all are there.
std::vector<TraceMember> openAllIfValid(const Path& stem) {
  if (std::shared_ptr<const Trace> trace = openIfValid(storeOf(stem, "", 0))) return {{"", std::move(trace)}};
  std::ostringstream list;
  list << std::ifstream(Path(stem) += kListEnding, std::ios::binary).rdbuf();
  const std::string text = list.str().substr(0, list.view().rfind('\0') + 1);
  if (text.empty() || withChecksum(text) != list.view()) return {};
  std::vector<TraceMember> members;
  for (const std::string_view entry : split(std::string_view(text).substr(0, text.size() - 1), '\0')) {
    const std::string name(entry.substr(1));
    members.push_back({name, entry[0] == kTraceMark ? openIfValid(storeOf(stem, name, members.size())) : nullptr});
    if (entry[0] == kTraceMark && !members.back().trace) return {};
  }
  return members;
}

}  // namespace

void StoreList::add(const std::string& name, const std::function<void(const Path&)>& write) {
  const Path store = storeOf(stem_, name, members_.size());
  write(store);
  members_.push_back({name, openJustWritten(store)});
}

void StoresInUse::add(const std::string& stem) {
  const std::scoped_lock lock(mutex_);
  stems_.insert(stem);
}

bool StoresInUse::contains(const std::string& stem) const {
  const std::scoped_lock lock(mutex_);
  return stems_.contains(stem);
}

bool StoresInUse::isTimeToTrim(std::uint64_t addedBytes, std::uint64_t limitBytes) {
  const std::scoped_lock lock(mutex_);
  const bool isTime = !bytesSinceTrim_ || *bytesSinceTrim_ + addedBytes > limitBytes / 100;
  bytesSinceTrim_ = isTime ? 0 : *bytesSinceTrim_ + addedBytes;
  return isTime;
}

std::string sourceIdentity(const Path& source) {
  std::string identity = fileIdentity(source);
  if (const Path log = realPath(source).string() + "-wal"; fs::exists(log)) identity += fileIdentity(log);
  return identity;
}

std::uint64_t cacheLimitBytes() {
  const std::string text = environmentVariable("WARPLINE_CACHE_LIMIT").value_or("20G");
  const std::int64_t bytes = parseBytes(text).value_or(-1);
  if (bytes < 0)
    throw InputError("WARPLINE_CACHE_LIMIT is '" + text + "', which is not a size.", "Set it to a size such as 500G.");
  return static_cast<std::uint64_t>(bytes);
}

std::vector<TraceMember> openCached(const Path& source, std::string_view options, StoresInUse& inUse,
                                    const std::function<void(StoreList&)>& build) {
  const std::string name = storeStem(sourceIdentity(source), options);
  inUse.add(name);
  // The usual folder may hold the trace although it cannot be written to.
  if (std::vector<TraceMember> members = openAllIfValid(cacheFolder() / name); !members.empty()) return members;
  const Path stem = writableCacheFolder() / name;
  if (std::vector<TraceMember> members = openAllIfValid(stem); !members.empty()) return members;
  const std::uint64_t limit = cacheLimitBytes();
  StoreList stores(stem);
  build(stores);
  if (!stores.members().at(0).name.empty()) writeMemberList(stem, stores.members());
  std::uint64_t added = 0;
  for (const TraceMember& member : stores.members()) added += member.trace ? sizeOrZero(member.trace->store()) : 0;
  if (inUse.isTimeToTrim(added, limit)) trimCache(stem.parent_path(), limit, inUse);
  return stores.members();
}

std::shared_ptr<const Trace> openFetched(std::string_view key, StoresInUse& inUse, const Job& job,
                                         const std::function<void(const Path&)>& fetch) {
  const std::string name = storeStem(key, "fetched");
  inUse.add(name);
  const Path store = writableCacheFolder() / (name + kStoreEnding);
  if (std::shared_ptr<const Trace> trace = openIfValid(store)) return trace;
  const std::uint64_t limit = cacheLimitBytes();
  // The part is named like a store, so that it is evicted like one if it is never completed.
  const Path part = store.parent_path() / (name + "-part" + kStoreEnding);
  fetch(part);
  try {
    static_cast<void>(openForeignStore(part, job));
  } catch (const DamagedCache&) {
    removeTree(part);
    throw;
  }
  moveIntoPlace(part, store);
  if (inUse.isTimeToTrim(sizeOrZero(store), limit)) trimCache(store.parent_path(), limit, inUse);
  return openJustWritten(store);
}

Path summaryOfStore(const Path& store) { return Path(store).replace_extension(kSummaryEnding); }

std::vector<CacheEntry> listCache(const Path& folder) {
  std::vector<CacheEntry> entries;
  std::error_code error;
  for (const Path& entry : listFolder(folder, error)) {
    if (entry.extension() != kStoreEnding) continue;
    CacheEntry found{entry, fs::file_size(entry, error), fs::last_write_time(entry, error)};
    if (!error) entries.push_back(std::move(found));
  }
  std::ranges::sort(entries, std::greater<>(), &CacheEntry::lastUse);
  return entries;
}

std::vector<CacheEntry> listLeftovers(const Path& folder) {
  std::vector<CacheEntry> entries;
  std::error_code error;
  for (const Leftover& leftover : leftoversIn(folder)) {
    if (leftover.target != "work" && leftover.target != "scratch" && !leftover.target.ends_with(kStoreEnding) &&
        !leftover.target.ends_with(kListEnding) && !leftover.target.ends_with(kSummaryEnding))
      continue;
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

void trimCache(const Path& folder, std::uint64_t limitBytes, const StoresInUse& inUse) {
  std::uint64_t kept = 0;
  for (const CacheEntry& entry : listCache(folder)) {
    kept += entry.bytes;
    if (kept <= limitBytes || inUse.contains(stemOf(entry.path))) continue;
    removeTree(entry.path);
    removeTree(summaryOfStore(entry.path));
    removeTree(folder / (stemOf(entry.path) + kListEnding));
  }
  const auto abandoned = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (const CacheEntry& entry : listLeftovers(folder)) {
    if (limitBytes == 0 || entry.lastUse < abandoned) removeTree(entry.path);
  }
}

}  // namespace warpline
