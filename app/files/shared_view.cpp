#include "app/files/shared_view.h"

#include <nlohmann/json.hpp>

#include "importers/common/exported_format.h"
#include "importers/sqlite/database.h"
#include "importers/trace_file.h"
#include "timeline/base/errors.h"

namespace warpline {

std::string sharedViewOf(const TraceSet& traces, Job& job) {
  if (traces.size() == 0 || traces[TraceId{}].format() != kExportedFormat.key) return {};
  const Path path = traces.path(TraceId{});
  std::error_code ignored;
  if (traces.isComparison() || traces.members().back().path != path || !std::filesystem::is_regular_file(path, ignored))
    return {};
  TraceFile file(path, path, {}, job);
  std::string json;
  if (Database* database = file.database())
    database->scan("shared_view", "$json", [&](const SqlRow& row) { json = row.text(0); });
  return json;
}

std::vector<Bookmark> bookmarksOf(const TraceSet& traces) {
  const Path saved = savedViewFile(traces);
  std::error_code ignored;
  const bool isSaved = std::filesystem::exists(saved, ignored);
  Job job;
  const std::string json = isSaved ? readSavedView(saved) : sharedViewOf(traces, job);
  if (json.empty()) return {};
  try {
    const nlohmann::json view = nlohmann::json::parse(json);
    std::vector<Bookmark> bookmarks;
    for (const nlohmann::json& one : view.at("bookmarks")) {
      const TimeRange span{{one.at("start_ns").get<std::int64_t>()}, {one.at("end_ns").get<std::int64_t>()}};
      if (kAllTime.contains(span.start) && kAllTime.contains(span.end) && span.start <= span.end)
        bookmarks.push_back({span, one.at("note").get<std::string>()});
    }
    return bookmarks;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("The bookmarks in " + (isSaved ? saved.string() : traces.path(TraceId{})) +
                     " are damaged: " + error.what());
  }
}

}  // namespace warpline
