#pragma once

#include <set>
#include <vector>

#include "timeline/model/trace_set.h"
#include "timeline/platform/file.h"

namespace warpline {

/// The files that make up a run: without those that have no trace, those of `mayBeOthers` that have no events, exports
/// of the others, and second copies. The first gets notices of these, and of the ranks that are missing. It
/// also gets the files that have only counters, where others have timelines. Throws an InputError if none is left.
[[nodiscard]] std::vector<OpenTrace> asOneRun(std::vector<OpenTrace> files, const std::set<Path>& mayBeOthers);

}  // namespace warpline
