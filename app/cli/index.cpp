#include <atomic>
#include <mutex>
#include <thread>

#include "app/cli/load_flags.h"
#include "app/files/open_run.h"
#include "app/files/stored_summaries.h"
#include "timeline/base/units.h"
#include "timeline/platform/folders.h"
#include "timeline/store/cache.h"

namespace warpline {
namespace {

struct IndexOptions {
  explicit IndexOptions(Options& options) : load(options) {
    options.files(files);
    options.text("--cache-dir", "DIR", folder, "Build here; open the traces later with WARPLINE_CACHE_DIR set to it");
    options.integer("--jobs", jobs, "Files to import at once, each on two to four cores (default: 1)");
  }

  LoadFlags load;
  std::vector<std::string> files;
  std::optional<std::string> folder;
  std::optional<std::int64_t> jobs;
};

/// A file that fails does not stop the others.
ExitStatus indexAll(const IndexOptions& given, const Console& console) {
  const ImportOptions options{.load = given.load.value()};
  const std::vector<Path> files = expandPaths({given.files.begin(), given.files.end()});
  const std::set<Path> mayBeOthers =
      files.size() > 1 ? unnamedAmong(files, {given.files.begin(), given.files.end()}) : std::set<Path>();
  std::atomic<std::size_t> next = 0;
  std::mutex reporting;
  ExitStatus status = ExitStatus::Done;
  const auto work = [&] {
    for (std::size_t i = next++; i < files.size(); i = next++) {
      try {
        Job job;
        const std::shared_ptr<const TraceSet> traces = openTraces({files[i]}, options, job);
        // A stream has no store in the cache.
        for (const OpenTrace& member : traces->members()) {
          if (std::filesystem::exists(Path(member.trace->store()))) storeRankSummary(member.trace, job);
        }
      } catch (const std::runtime_error& error) {
        if (dynamic_cast<const NotATrace*>(&error) != nullptr && mayBeOthers.contains(files[i])) continue;
        const std::scoped_lock lock(reporting);
        console.err(std::string("warpline: ") + error.what() + "\n");
        status = ExitStatus::BadInput;
      }
    }
  };
  {
    std::vector<std::jthread> workers;
    for (std::int64_t i = 0; i < std::min(given.jobs.value_or(1), std::ssize(files)); ++i) workers.emplace_back(work);
  }
  std::uint64_t cachedBytes = 0;
  for (const CacheEntry& entry : listCache(cacheFolder())) cachedBytes += entry.bytes;
  if (cachedBytes > cacheLimitBytes())
    console.err(
        "warpline: warning: The cache now holds " + formatBytes(static_cast<double>(cachedBytes)) +
        ", which is over its limit. Raise WARPLINE_CACHE_LIMIT, or importing another trace will evict these.\n");
  return status;
}

}  // namespace

Action declareIndex(Options& options) {
  const auto given = std::make_shared<IndexOptions>(options);
  return [given, options](const Console& console) {
    if (const std::optional<ExitStatus> status = runWhereFilesLie(given->files, options, console)) return *status;
    if (given->jobs.value_or(1) < 1) throw InputError("--jobs must be 1 or more.");
    if (given->folder) setEnvironmentVariable("WARPLINE_CACHE_DIR", *given->folder);
    // A temporary folder on this machine would be of no use to whoever opens the traces later.
    if (writableCacheFolder() != cacheFolder())
      throw InputError("Cannot write to " + cacheFolder().string() + ".", "Choose another folder with --cache-dir.");
    return indexAll(*given, console);
  };
}

}  // namespace warpline
