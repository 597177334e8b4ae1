#include "app/files/open_run.h"

#include <set>

#include "importers/importers.h"
#include "timeline/analysis/comparison/run_alignment.h"
#include "timeline/analysis/ranks/collective_pairing.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

/// A folder also holds logs and checkpoints, so here, and only here, the ending counts.
bool looksLikeTrace(const Path& path) {
  const std::string name = lowerCase(path.filename().string());
  std::error_code ignored;
  const bool isExported = (name.ends_with(".nsys-rep") || name.ends_with(".qdrep")) &&
                          fs::exists(Path(path).replace_extension(".sqlite"), ignored);
  return !name.starts_with('.') && !isExported && fs::is_regular_file(path, ignored) &&
         std::ranges::any_of(traceEndings(), [&](std::string_view ending) { return name.ends_with(ending); });
}

std::vector<Path> tracesIn(const Path& folder) {
  std::vector<Path> found;
  std::error_code error;
  std::ranges::copy_if(fs::directory_iterator(folder, error), std::back_inserter(found), looksLikeTrace);
  if (error) throw InputError("Cannot read the folder " + folder.string() + ": " + error.message() + ".");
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
    std::ranges::copy_if(found, std::back_inserter(files), [&](const Path& file) {
      return seen.insert(fs::weakly_canonical(fs::absolute(file, ignored), ignored)).second;
    });
  }
  return files;
}

std::set<Path> unnamedAmong(const std::vector<Path>& files, const std::vector<Path>& given) {
  std::set<Path> unnamed(files.begin(), files.end());
  for (const Path& path : given) unnamed.erase(path);
  return unnamed;
}

std::shared_ptr<const TraceSet> openRun(const std::vector<Path>& given, const ImportOptions& options, Job& job) {
  const std::vector<Path> files = expandPaths(given);
  std::shared_ptr<const TraceSet> traces = openTraces(files, options, job, unnamedAmong(files, given));
  return traces->size() < 2 ? traces : std::make_shared<const TraceSet>(alignByCollectives(*traces, job));
}

std::shared_ptr<const TraceSet> openComparison(const std::vector<Path>& before, const std::vector<Path>& after,
                                               const ImportOptions& options, Job& job) {
  const std::shared_ptr<const TraceSet> first = openRun(before, options, job);
  return sideBySide(*first, *openRun(after, options, job));
}

}  // namespace warpline
