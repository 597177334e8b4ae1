#include "app/files/open_run.h"

#include <map>
#include <set>

#include "app/files/stored_summaries.h"
#include "app/remote/fetched_traces.h"
#include "importers/trace_names.h"
#include "timeline/analysis/comparison/run_alignment.h"
#include "timeline/analysis/ranks/collective_pairing.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"
#include "timeline/platform/host_path.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

std::vector<Path> entriesOf(const Path& folder, fs::file_type type) {
  std::vector<Path> found;
  std::error_code error;
  for (const Path& entry : listFolder(folder, error)) {
    std::error_code ignored;
    if (fs::status(entry, ignored).type() == type) found.push_back(entry);
  }
  if (error) throw InputError("Cannot read the folder " + folder.string() + ": " + error.message() + ".");
  return found;
}

std::vector<Path> filesToOpenIn(const Path& folder) {
  std::vector<ListedFile> listed;
  std::error_code ignored;
  for (const Path& file : entriesOf(folder, fs::file_type::regular))
    listed.push_back({file, fs::last_write_time(file, ignored).time_since_epoch().count()});
  std::vector<Path> files;
  for (const std::size_t position : withoutRepeats(listed)) files.push_back(listed[position].path);
  return files;
}

/// JAX and TensorFlow write each profile to plugins/profile/TIME below the folder that they are given.
std::optional<Path> newestProfileIn(const Path& folder) {
  std::error_code ignored;
  const Path profiles = folder / "plugins" / "profile";
  if (!fs::is_directory(profiles, ignored)) return std::nullopt;
  const std::vector<Path> runs = entriesOf(profiles, fs::file_type::directory);
  return runs.empty() ? std::nullopt : std::optional(*std::ranges::max_element(runs));
}

/// A folder also holds logs and checkpoints, so here, and only here, the ending counts.
std::vector<Path> tracesIn(const Path& folder) {
  const std::vector<Path> files = filesToOpenIn(folder);
  std::vector<Path> found;
  std::ranges::copy_if(files, std::back_inserter(found), isNamedLikeTrace);
  const std::optional<Path> profile = newestProfileIn(folder);
  // The folder's own may prove to be settings, so they do not take the profile's place.
  if (profile) std::ranges::copy_if(filesToOpenIn(*profile), std::back_inserter(found), isNamedLikeTrace);
  // torchtitan and others write each cycle of the profiler to a folder such as iteration_20.
  for (const Path& cycle : found.empty() ? entriesOf(folder, fs::file_type::directory) : std::vector<Path>()) {
    if (cycle.filename().string().starts_with("iteration_"))
      std::ranges::copy_if(filesToOpenIn(cycle), std::back_inserter(found), isNamedLikeTrace);
  }
  if (found.empty()) std::ranges::copy_if(files, std::back_inserter(found), isNamedLikeArchive);
  if (found.empty())
    throw InputError(
        "Cannot open " + folder.string() + ": It is a folder with no trace in it.",
        "In a folder, traces are known by their endings, such as .sqlite and .json.gz. Name other files themselves.");
  return found;
}

}  // namespace

std::vector<Path> expandPaths(const std::vector<Path>& given) {
  std::vector<Path> files;
  std::set<Path> seen;
  for (const Path& path : given) {
    std::error_code ignored;
    std::vector<Path> found;
    if (fs::is_directory(path, ignored)) found = tracesIn(path);
    for (const Path& match : fs::exists(path, ignored) ? std::vector<Path>() : matchingPaths(path))
      std::ranges::copy(fs::is_directory(match, ignored) ? tracesIn(match) : std::vector{match},
                        std::back_inserter(found));
    // What is not there is reported when it is opened.
    if (found.empty()) found = {path};
    std::ranges::sort(found, {}, [](const Path& file) { return std::pair(collationKey(file.string()), file); });
    // A file that is named twice would count twice.
    std::ranges::copy_if(found, std::back_inserter(files),
                         [&](const Path& file) { return seen.insert(realPath(file)).second; });
  }
  return files;
}

std::set<Path> unnamedAmong(const std::vector<Path>& files, const std::vector<Path>& given) {
  std::set<Path> unnamed(files.begin(), files.end());
  for (const Path& path : given) unnamed.erase(path);
  return unnamed;
}

std::shared_ptr<const TraceSet> openRun(const std::vector<Path>& given, const ImportOptions& options, Job& job) {
  std::vector<Path> local;
  std::map<std::string, std::vector<std::string>> pathsByHost;
  for (const Path& path : given) {
    if (const std::optional<HostPath> place = asHostPath(path.string())) {
      pathsByHost[place->host].push_back(place->path);
    } else {
      local.push_back(path);
    }
  }
  const std::vector<Path> files = expandPaths(local);
  std::set<Path> mayBeOthers = unnamedAmong(files, local);
  std::vector<OpenTrace> opened = files.empty() ? std::vector<OpenTrace>() : openEach(files, options, job, mayBeOthers);
  for (const auto& [host, paths] : pathsByHost)
    std::ranges::move(fetchTraces(host, paths, options, job, mayBeOthers), std::back_inserter(opened));
  std::shared_ptr<const TraceSet> traces = joinTraces(std::move(opened), mayBeOthers);
  if (traces->size() < 2) return traces;
  loadRankSummaries(*traces);
  return std::make_shared<const TraceSet>(alignByCollectives(*traces, job));
}

std::shared_ptr<const TraceSet> openComparison(const std::vector<Path>& before, const std::vector<Path>& after,
                                               const ImportOptions& options, Job& job) {
  const std::shared_ptr<const TraceSet> first = openRun(before, options, job);
  return sideBySide(*first, *openRun(after, options, job));
}

}  // namespace warpline
