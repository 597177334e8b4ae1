#pragma once

#include "timeline/platform/file.h"
#include "timeline/store/output_target.h"
#include "timeline/table/report_request.h"

namespace warpline {

enum class ExportFormat : std::uint8_t { Sqlite, Csv, ChromeJson, Png };

/// By its ending; without one it is a folder of CSV files. Standard output gets JSON. Throws an InputError.
[[nodiscard]] ExportFormat exportFormatOf(const Path& target);

/// Writes the events of the scope, in any format but a picture. Each file appears whole or not at all.
void exportScope(const ReportRequest& request, const Path& target, Existing existing, const Job& job);

/// A sentence on what the scope has and the format has no place for; or empty.
[[nodiscard]] std::string leftOutOf(const ReportRequest& request, ExportFormat format, const Job& job);

}  // namespace warpline
