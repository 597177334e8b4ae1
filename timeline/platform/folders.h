#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/platform/file.h"

namespace warpline {

/// Where imported traces are kept: $WARPLINE_CACHE_DIR, or `warpline` in the user's cache folder. It may not exist.
[[nodiscard]] Path cacheFolder();
/// cacheFolder(), created; or, if that cannot be written to, a private folder among the temporary files.
[[nodiscard]] Path writableCacheFolder();
/// Where bookmarks and notes are kept. It may not exist.
[[nodiscard]] Path dataFolder();
/// Writes a file below dataFolder(), whole or not at all, and for its owner alone. Throws std::system_error.
void writeDataFile(const Path& file, std::string_view text);
/// Creates a folder if need be, and keeps other users out of it. A failure is ignored.
void makePrivateFolder(const Path& folder);
/// Where settings are kept. It may not exist.
[[nodiscard]] Path configFolder();
[[nodiscard]] Path homeFolder();
[[nodiscard]] Path programFolder();
/// The bundled traces, beside the program in a build folder or under the prefix of an installation.
[[nodiscard]] Path samplesFolder();

/// Where the makers of other programs install them.
[[nodiscard]] std::vector<Path> softwareFolders();
[[nodiscard]] Path systemFontsFolder();

/// The folders of $PATH.
[[nodiscard]] std::vector<Path> searchPath();
/// Nothing if the variable is unset or empty.
[[nodiscard]] std::optional<std::string> environmentVariable(const char* name);
void setEnvironmentVariable(const char* name, const std::string& value);

/// A new folder in the cache, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  [[nodiscard]] const Path& path() const { return name_.path(); }

 private:
  UnfinishedPath name_;
};

}  // namespace warpline
