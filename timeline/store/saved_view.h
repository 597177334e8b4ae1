#pragma once

#include <string>

#include "timeline/model/trace_set.h"
#include "timeline/platform/file.h"

namespace warpline {

/// A stretch of the shared clock, with the user's note.
struct Bookmark {
  TimeRange span;
  std::string note;

  friend bool operator==(const Bookmark&, const Bookmark&) = default;
};

/// Where the window keeps the bookmarks and the view of these traces. It goes by their paths, and may not exist.
[[nodiscard]] Path savedViewFile(const TraceSet& traces);

/// Throws std::system_error.
[[nodiscard]] std::string readSavedView(const Path& file);

}  // namespace warpline
