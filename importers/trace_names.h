#pragma once

#include <cstdint>
#include <vector>

#include "timeline/platform/file.h"

namespace warpline {

// What the names of the files in a folder or an archive say. These functions look at no file.

/// Whether it has the ending of a format, with or without that of a compression after it.
[[nodiscard]] bool isNamedLikeTrace(const Path& file);
[[nodiscard]] bool isNamedLikeArchive(const Path& file);

struct ListedFile {
  Path path;
  /// In any unit that the files of one list share.
  std::int64_t modified = 0;
};

/// The positions of the files to open, sorted by name as people would. It leaves out hidden files, and those that
/// repeat another in the same folder: the JSON that JAX and TensorFlow write beside an XSpace, and the older of a
/// report and its export. An export that is older than its report is of an earlier run.
[[nodiscard]] std::vector<std::size_t> withoutRepeats(const std::vector<ListedFile>& files);

}  // namespace warpline
