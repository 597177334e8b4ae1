#pragma once

#include "timeline/platform/paths.h"

// The user's data folder lists the files that the user has recorded, since nothing inside a file can prove that. A file
// is known by its size and the time of its last change, so it stays the user's own when it is moved.

namespace warpline {

/// A failure is ignored.
void rememberOwnRecording(const Path& recording);
[[nodiscard]] bool isOwnRecording(const Path& file);

}  // namespace warpline
