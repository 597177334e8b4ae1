#pragma once

#include <span>

#include "timeline/store/notes.h"
#include "timeline/table/report_request.h"
#include "timeline/table/table_writer.h"

namespace warpline {

/// One page on a run's scope, or on a comparison: the verdict, the findings, pictures, tables and the user's notes. It
/// has no script and needs no other file.
void writeHtmlReport(const ReportRequest& request, std::span<const Bookmark> bookmarks, const TextSink& sink,
                     const Job& job);

}  // namespace warpline
