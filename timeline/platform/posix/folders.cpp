#include "timeline/platform/folders.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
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
  // A folder that the user has named may be meant for sharing.
  if (!environmentVariable("WARPLINE_CACHE_DIR")) makePrivateFolder(folder);
  if (createWritable(folder)) return folder;
  Path fallback = Path(environmentVariable("TMPDIR").value_or("/tmp")) / ("warpline-" + std::to_string(::geteuid()));
  if (createPrivate(fallback)) return fallback;
  throw std::system_error(EACCES, std::generic_category(),
                          "cannot write to " + folder.string() + " or " + fallback.string());
}

Path dataFolder() { return userFolder("XDG_DATA_HOME", ".local/share"); }

Path configFolder() { return userFolder("XDG_CONFIG_HOME", ".config"); }

Path programFolder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

std::vector<Path> softwareFolders() {
  return {"/usr/local", "/opt", "/opt/cuda", "/opt/nvidia", "/usr/lib", homeFolder()};
}

Path systemFontsFolder() { return "/usr/share/fonts"; }

}  // namespace warpline
