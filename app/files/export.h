#pragma once

#include "timeline/analysis/question.h"
#include "timeline/platform/file.h"

namespace warpline {

enum class ExportFormat : std::uint8_t { Sqlite, Csv, ChromeJson, Png };
enum class Existing : std::uint8_t { Refuse, Replace };

/// By its ending; without one it is a folder of CSV files. Throws an InputError.
[[nodiscard]] ExportFormat exportFormatOf(const Path& target);

/// Throws an InputError if `target` is one of `sources`, or exists and may not be replaced.
void checkTarget(const Path& target, const std::vector<Path>& sources, Existing existing);
[[nodiscard]] std::vector<Path> pathsOf(const TraceSet& traces);

/// Writes the events of the scope, in any format but a picture. Each file appears whole or not at all.
void exportScope(const Question& question, const Path& target, Existing existing, const Job& job);

}  // namespace warpline
