#pragma once

#include <string>
#include <string_view>

#include "timeline/platform/file.h"

namespace warpline::test {

/// A file of tests/data.
[[nodiscard]] Path dataFile(std::string_view name);
/// A file of the project, by its path from the root.
[[nodiscard]] Path sourceFile(std::string_view name);
/// A path in a new, empty folder.
[[nodiscard]] Path newPath(std::string_view name = "trace");

Path writeFile(std::string_view content, const Path& path = newPath());
[[nodiscard]] std::string readFile(const Path& path);
[[nodiscard]] std::string gzipped(std::string_view content);

/// Runs `sql` on a copy of `source`, or on an empty database. With `keepsLog`, it stays in the write-ahead log.
[[nodiscard]] Path database(const std::string& sql, const Path& source = {}, bool keepsLog = false);

}  // namespace warpline::test
