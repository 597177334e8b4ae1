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

void makePrivateFolder(const Path& folder) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  if (!kIsWindows)
    fs::permissions(folder, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove, ignored);
}

void writeDataFile(const Path& file, std::string_view text) {
  makePrivateFolder(dataFolder());
  std::filesystem::create_directories(file.parent_path());
  AtomicFile target(file, Readers::OwnerOnly);
  target.file().write(std::as_bytes(std::span(text)));
  target.file().flushToDisk();
  target.commit();
}

TemporaryFolder::TemporaryFolder() : name_(writableCacheFolder() / "work") {
  std::filesystem::create_directory(path());
  std::filesystem::permissions(path(), std::filesystem::perms::owner_all);
}

}  // namespace warpline
