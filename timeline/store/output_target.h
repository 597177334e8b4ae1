#pragma once

#include "timeline/model/trace_set.h"
#include "timeline/platform/file.h"

namespace warpline {

enum class Existing : std::uint8_t { Refuse, Replace };

/// Throws an InputError if `target` is one of `sources`, lies in no folder, or exists and may not be replaced.
void checkTarget(const Path& target, const std::vector<Path>& sources, Existing existing);
[[nodiscard]] std::vector<Path> pathsOf(const TraceSet& traces);

}  // namespace warpline
