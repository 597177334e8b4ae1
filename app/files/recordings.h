#pragma once

#include "timeline/platform/paths.h"

namespace warpline {

/// Whether a file that `warpline record` wrote has a kernel, a copy, a fill or a graph. It reads no event.
[[nodiscard]] bool hasGpuWork(const Path& recording);

/// Whether a new recording may take the place of a file without a loss that the user did not mean: the file is empty,
/// or it is a trace and the recording has GPU work.
[[nodiscard]] bool mayReplace(const Path& recording, const Path& file);

}  // namespace warpline
