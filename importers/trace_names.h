#pragma once

#include <vector>

#include "timeline/platform/file.h"

namespace warpline {

// What the names of the files in a folder or an archive say. These functions look at no file.

/// Whether it has the ending of a format, with or without that of a compression after it.
[[nodiscard]] bool isNamedLikeTrace(const Path& file);
[[nodiscard]] bool isNamedLikeArchive(const Path& file);

/// Leaves out hidden files, and those that repeat another in the same folder in a poorer form: a report beside its
/// export, and the JSON that JAX and TensorFlow write beside an XSpace. The rest are sorted as people would.
[[nodiscard]] std::vector<Path> withoutRepeats(std::vector<Path> files);

}  // namespace warpline
