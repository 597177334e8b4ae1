#include "importers/trace_names.h"

#include <algorithm>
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

std::vector<Path> withoutRepeats(std::vector<Path> files) {
  std::set<std::string> names;
  std::set<Path> profileFolders;
  for (const Path& file : files) {
    const std::string& name = *names.insert(withoutCompression(file)).first;
    if (name.ends_with(kXSpaceEnding) || name.ends_with(kXlaJsonEnding)) profileFolders.insert(file.parent_path());
  }
  std::erase_if(files, [&](const Path& file) {
    const std::string name = withoutCompression(file);
    const auto repeats = [&](std::string_view own, std::string_view better) {
      return name.ends_with(own) && names.contains(name.substr(0, name.size() - own.size()).append(better));
    };
    return file.filename().string().starts_with('.') || repeats(".nsys-rep", ".sqlite") ||
           repeats(".qdrep", ".sqlite") || repeats(kXlaJsonEnding, kXSpaceEnding) ||
           (Path(name).filename() == "perfetto_trace.json" && profileFolders.contains(file.parent_path()));
  });
  std::ranges::sort(files, {}, [](const Path& file) { return std::pair(collationKey(file.string()), file); });
  return files;
}

}  // namespace warpline
