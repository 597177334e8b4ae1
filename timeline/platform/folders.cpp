#include "timeline/platform/folders.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <system_error>

namespace warpline {
namespace {

Path userFolder(const char* variable, const char* underHome) {
  const Path chosen = environmentVariable(variable).value_or("");
  return (chosen.is_absolute() ? chosen : homeFolder() / underHome) / "warpline";
}

bool createWritable(const Path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  return std::filesystem::is_directory(folder, ignored) && ::access(folder.c_str(), W_OK | X_OK) == 0;
}

/// Anyone can create a name among the temporary files, so only a folder of the user's own is trusted.
bool createPrivate(const Path& folder) {
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid();
}

}  // namespace

std::optional<std::string> environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void setEnvironmentVariable(const char* name, const std::string& value) { ::setenv(name, value.c_str(), 1); }

Path homeFolder() { return environmentVariable("HOME").value_or("/nonexistent"); }

Path cacheFolder() {
  if (const auto chosen = environmentVariable("WARPLINE_CACHE_DIR")) return *chosen;
  return userFolder("XDG_CACHE_HOME", ".cache");
}

Path writableCacheFolder() {
  Path folder = cacheFolder();
  if (createWritable(folder)) return folder;
  Path fallback = Path(environmentVariable("TMPDIR").value_or("/tmp")) / ("warpline-" + std::to_string(::geteuid()));
  if (createPrivate(fallback)) return fallback;
  throw std::system_error(EACCES, std::generic_category(),
                          "cannot write to " + folder.string() + " or " + fallback.string());
}

Path dataFolder() { return userFolder("XDG_DATA_HOME", ".local/share"); }

Path configFolder() { return userFolder("XDG_CONFIG_HOME", ".config"); }

Path programFolder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

Path samplesFolder() {
  const Path program = programFolder();
  Path built = program / "samples";
  return std::filesystem::is_directory(built) ? built : program.parent_path() / "share/warpline/samples";
}

std::vector<Path> matchingPaths(const Path& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> holder(&found, ::globfree);
  if (::glob(pattern.c_str(), 0, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

std::vector<Path> searchPath() {
  std::vector<Path> folders;
  std::istringstream list(environmentVariable("PATH").value_or(""));
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

TemporaryFolder::TemporaryFolder() : name_(writableCacheFolder() / "work") {
  std::filesystem::create_directory(path());
  std::filesystem::permissions(path(), std::filesystem::perms::owner_all);
}

}  // namespace warpline
