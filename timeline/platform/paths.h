#pragma once

#include <filesystem>
#include <system_error>
#include <vector>

namespace warpline {

/// Its string() is UTF-8 on Windows too, and so is a string that it is made from: windows/warpline.manifest makes that
/// the code page of every program that links this library, and the cross build corrects a header of GCC 12.
using Path = std::filesystem::path;

// Use these in place of std::filesystem's, which with MinGW mistake \\server\share for a folder of the current drive,
// and list no folder with a long path.

[[nodiscard]] Path absolutePath(const Path& path);
/// Absolute, and with the links resolved in as much of it as exists. Empty if that fails.
[[nodiscard]] Path realPath(const Path& path);
/// What a folder holds, in no order.
[[nodiscard]] std::vector<Path> listFolder(const Path& folder, std::error_code& error);
/// What a pattern with *, ? and [...] matches.
[[nodiscard]] std::vector<Path> matchingPaths(const Path& pattern);

/// Gives a file a second name for a while.
void aliasFile(const Path& file, const Path& alias);
/// Removes a file, or a folder with all that it holds, although they may be open or mapped. A failure is ignored.
void removeTree(const Path& path);
/// The file that writing to `path` should replace: that which a symbolic link leads to.
[[nodiscard]] Path replacedBy(const Path& path);
/// Moves a finished file into place. Those who have the old one open or mapped go on reading that.
void moveIntoPlace(const Path& finished, const Path& target);

}  // namespace warpline
