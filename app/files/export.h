#pragma once

#include "timeline/platform/file.h"
#include "timeline/store/notes.h"
#include "timeline/store/output_target.h"
#include "timeline/table/report_request.h"

namespace warpline {

enum class ExportFormat : std::uint8_t { Sqlite, Csv, ChromeJson, Png, Html };

/// By its ending; without one it is a folder of CSV files. Standard output gets JSON. Throws an InputError.
[[nodiscard]] ExportFormat exportFormatOf(const Path& target);

/// What the user has added to a trace.
struct Annotations {
  /// A report gets those that lie in its scope.
  std::vector<Bookmark> bookmarks;
  /// For a database that is shared: the window's state as JSON. Otherwise empty.
  std::string view;
};

/// Writes the events of the scope or a report on it, in any format but a picture. Each file appears whole or not at
/// all.
void exportScope(const ReportRequest& request, const Path& target, Existing existing, const Job& job,
                 const Annotations& annotations = {});

/// Sentences on what the scope has and the format has no place for, and on what the file tells of its user's machine.
[[nodiscard]] std::vector<std::string> remarksOnExport(const ReportRequest& request, ExportFormat format,
                                                       const Annotations& annotations, const Job& job);

}  // namespace warpline
