#pragma once

#include "timeline/platform/file.h"
#include "timeline/store/output_target.h"
#include "timeline/store/saved_view.h"
#include "timeline/table/report_request.h"

namespace warpline {

enum class ExportFormat : std::uint8_t { Sqlite, Csv, ChromeJson, Png, Html };

/// By its ending; without one it is a folder of CSV files. Standard output gets JSON. Throws an InputError.
[[nodiscard]] ExportFormat exportFormatOf(const Path& target);

/// What the user has added to a trace.
struct Annotations {
  /// For a report.
  std::vector<Bookmark> bookmarks;
  /// For a database: the window's state as JSON, or empty.
  std::string view;
};

/// Writes the events of the scope or a report on it, in any format but a picture. Each file appears whole or not at
/// all.
void exportScope(const ReportRequest& request, const Path& target, Existing existing, const Job& job,
                 const Annotations& annotations = {});

/// A sentence on what the scope has and the format has no place for; or empty.
[[nodiscard]] std::string leftOutOf(const ReportRequest& request, ExportFormat format, const Job& job);

}  // namespace warpline
