#pragma once

#include "timeline/model/trace_set.h"
#include "timeline/platform/file.h"

namespace warpline {

/// Where the window keeps the view and the layout of rows for these traces. It goes by their paths, so that a layout
/// outlasts recording a program again. The file may not exist.
[[nodiscard]] Path savedViewFile(const TraceSet& traces);

/// Where Warpline 0.1 kept the same, together with the bookmarks. Such a file is read, and never changed.
[[nodiscard]] Path firstSavedViewFile(const TraceSet& traces);
[[nodiscard]] Path firstSavedViewFolder();

/// Renames a file that cannot be understood, so that it is not overwritten. Returns its new name.
Path setAsideAsDamaged(const Path& file);

}  // namespace warpline
