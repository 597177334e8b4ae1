#pragma once

#include <string>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/store/saved_view.h"

namespace warpline {

/// The window's state, as JSON, that came in a file which was shared; or empty.
[[nodiscard]] std::string sharedViewOf(const TraceSet& traces, Job& job);

/// Those that the window would show for these traces. Throws an InputError if they are damaged.
[[nodiscard]] std::vector<Bookmark> bookmarksOf(const TraceSet& traces);

}  // namespace warpline
