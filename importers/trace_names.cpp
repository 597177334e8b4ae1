#include "importers/trace_names.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "importers/importers.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

constexpr std::string_view kXSpaceEnding = ".xplane.pb";
constexpr std::string_view kXlaJsonEnding = ".trace.json";

/// In lower case.
std::string withoutCompression(const Path& file) {
  std::string name = lowerCase(file.string());
  for (const std::string_view ending : {".gz", ".zst", ".xz", ".bz2"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return name;
}

}  // namespace

bool isNamedLikeTrace(const Path& file) {
  return std::ranges::any_of(
      traceEndings(), [name = withoutCompression(file)](std::string_view ending) { return name.ends_with(ending); });
}

bool isNamedLikeArchive(const Path& file) {
  const std::string name = withoutCompression(file);
  return name.ends_with(".zip") || name.ends_with(".tar") || name.ends_with(".tgz");
}

std::vector<std::size_t> withoutRepeats(const std::vector<ListedFile>& files) {
  std::map<std::string, std::int64_t> modifiedByName;
  std::set<Path> profileFolders;
  for (const ListedFile& file : files) {
    const std::string name = withoutCompression(file.path);
    modifiedByName[name] = file.modified;
    if (name.ends_with(kXSpaceEnding) || name.ends_with(kXlaJsonEnding)) profileFolders.insert(file.path.parent_path());
  }
  const auto isRepeat = [&](const ListedFile& file) {
    const std::string name = withoutCompression(file.path);
    // When the file was modified that has this one's name with another ending.
    const auto twinTime = [&](std::string_view own, std::string_view other) -> std::optional<std::int64_t> {
      if (!name.ends_with(own)) return std::nullopt;
      const auto twin = modifiedByName.find(name.substr(0, name.size() - own.size()).append(other));
      return twin == modifiedByName.end() ? std::nullopt : std::optional(twin->second);
    };
    for (const std::string_view report : {".nsys-rep", ".qdrep"}) {
      if (twinTime(report, ".sqlite") >= file.modified || twinTime(".sqlite", report) > file.modified) return true;
    }
    return twinTime(kXlaJsonEnding, kXSpaceEnding).has_value() ||
           (Path(name).filename() == "perfetto_trace.json" && profileFolders.contains(file.path.parent_path()));
  };
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!files[i].path.filename().string().starts_with('.') && !isRepeat(files[i])) chosen.push_back(i);
  }
  std::ranges::stable_sort(
      chosen, {}, [&](std::size_t i) { return std::pair(collationKey(files[i].path.string()), files[i].path); });
  return chosen;
}

}  // namespace warpline
