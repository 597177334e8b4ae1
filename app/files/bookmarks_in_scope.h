#pragma once

#include <vector>

#include "timeline/store/notes.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// The bookmarks that go into an export of the request's scope: those that touch its time and, where it has chosen
/// ranges, rows or kernels, one of those ranges or the stretch in which that work runs.
[[nodiscard]] std::vector<Bookmark> bookmarksInScope(const ReportRequest& request, std::vector<Bookmark> bookmarks,
                                                     const Job& job);

}  // namespace warpline
