#pragma once

#include <optional>
#include <string_view>

#include "timeline/platform/paths.h"

// A recording that comes from another machine brings the user's source files with it. They lie in a folder beside it,
// under the paths that they had there.

namespace warpline {

/// Whether the file's ending is that of a programming language.
[[nodiscard]] bool isNamedLikeSource(const Path& file);

[[nodiscard]] Path sourceCopiesOf(const Path& trace);

/// Where the copy of a file that the trace names belongs. Nothing for a path that is not absolute, or that would lead
/// out of the folder on any system.
[[nodiscard]] std::optional<Path> sourceCopyOf(const Path& trace, std::string_view recorded);

}  // namespace warpline
