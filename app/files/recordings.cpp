#include "app/files/recordings.h"

#include <algorithm>
#include <array>

#include "app/sqlite/database_writer.h"
#include "importers/importer.h"
#include "importers/importers.h"
#include "importers/open_trace.h"
#include "timeline/base/errors.h"

namespace warpline {
namespace {

bool isTraceFile(const Path& path) {
  Job job;
  try {
    TraceFile file(path, path, {}, job);
    if (std::ranges::none_of(importers(), [&](const Importer& importer) { return importer.recognizes(file); }))
      return false;
    // The tables of a database say what it is, but any JSON looks like a trace until it has been read.
    return file.database() != nullptr || openTrace(path, {}, job)->eventCount() > 0;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

bool hasGpuWork(const Path& recording) {
  constexpr std::array kWorkTables{"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_MEMCPY",
                                   "CUPTI_ACTIVITY_KIND_MEMSET", "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
                                   "WARPLINE_MEASURED_LAUNCHES"};
  Job job;
  const Database database(recording, job);
  return std::ranges::any_of(kWorkTables, [&](const char* table) { return database.countRows(table) > 0; });
}

std::optional<std::string> replaceWithRecording(const Path& recording, const Path& file) {
  std::error_code ignored;
  const bool isFile = std::filesystem::is_regular_file(file, ignored);
  if (isFile && (std::filesystem::file_size(file, ignored) == 0 || (hasGpuWork(recording) && isTraceFile(file)))) {
    moveDatabaseIntoPlace(recording, file);
    return std::nullopt;
  }
  return file.string() + " was not replaced, because " +
         (hasGpuWork(recording) ? "it is not a trace." : "the new recording has no GPU work.");
}

}  // namespace warpline
