#include "timeline/platform/folders.h"

#include <sstream>

namespace warpline {

std::vector<Path> searchPath() {
  std::vector<Path> folders;
  std::istringstream list(environmentVariable("PATH").value_or(""));
  for (std::string folder; std::getline(list, folder, kIsWindows ? ';' : ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

Path samplesFolder() {
  const Path program = programFolder();
  Path built = program / "samples";
  return std::filesystem::is_directory(built) ? built : program.parent_path() / "share/warpline/samples";
}

TemporaryFolder::TemporaryFolder() : name_(writableCacheFolder() / "work") {
  std::filesystem::create_directory(path());
  std::filesystem::permissions(path(), std::filesystem::perms::owner_all);
}

}  // namespace warpline
