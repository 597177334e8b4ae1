#pragma once

#include <optional>
#include <string>

#include "timeline/platform/paths.h"

namespace warpline {

/// Whether a file that `warpline record` wrote has a kernel, a copy, a fill or a graph. It reads no event.
[[nodiscard]] bool hasGpuWork(const Path& recording);

/// Gives a new recording the name of a file that is there, unless that would be a loss that the user did not mean: the
/// file must be empty, or else a trace while the recording has GPU work. Returns why it was not replaced, or nothing.
[[nodiscard]] std::optional<std::string> replaceWithRecording(const Path& recording, const Path& file);

}  // namespace warpline
