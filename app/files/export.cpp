#include "app/files/export.h"

#include <list>

#include "app/files/bookmarks_in_scope.h"
#include "app/files/chrome_writer.h"
#include "app/files/database_export.h"
#include "app/files/html/html_report.h"
#include "app/files/relation_rows.h"
#include "app/files/source_paths.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/sql/schema.h"
#include "timeline/sql/virtual_tables.h"
#include "timeline/table/table_writer.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

/// All files are written before the first appears. Others in the folder are left alone.
void writeCsvFiles(const ReportRequest& request, const Path& folder, Existing existing, const Job& job) {
  const std::vector<std::unique_ptr<const Relation>> relations = relationsOf(request, job);
  const auto pathOf = [&](const Relation& relation) { return folder / (std::string(relation.name()) + ".csv"); };
  std::error_code error;
  const bool isNew = fs::create_directory(folder, error);
  if (error)
    throw InputError("Cannot make the folder " + folder.string() + ": " + error.message() + ".",
                     "Choose another name.");
  try {
    for (const auto& relation : relations) checkTarget(pathOf(*relation), pathsOf(*request.traces), existing);
    std::list<TextFile> files;
    for (const auto& relation : relations) {
      TextFile& file = files.emplace_back(pathOf(*relation));
      const std::span<const ColumnInfo> columns = relation->columns();
      std::vector<std::string> fields(columns.size());
      std::ranges::transform(columns, fields.begin(), &ColumnInfo::key);
      file.write(joined(fields, ",") + "\n");
      forEachRow(*relation, {}, job, [&](const std::vector<Value>& values) {
        for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = separatedField(values[i], columns[i].type, ',');
        file.write(joined(fields, ",") + "\n");
      });
      file.flush();
    }
    for (TextFile& file : files) file.commit();
  } catch (...) {
    if (isNew) fs::remove(folder, error);
    throw;
  }
}

/// Of an export to the same place that was killed.
void removeLeftovers(const Path& target, ExportFormat format) {
  std::error_code ignored;
  const bool isFolder = format == ExportFormat::Csv;
  for (const Leftover& leftover : leftoversIn(isFolder ? target : absolutePath(target).parent_path())) {
    if (isFolder ? leftover.target.ends_with(".csv") : leftover.target == target.filename())
      fs::remove(leftover.path, ignored);
  }
}

/// Empty if nothing is.
std::string leftOutOf(const ReportRequest& request, ExportFormat format, const Job& job) {
  if (format == ExportFormat::Html || format == ExportFormat::Sqlite) return {};
  constexpr auto kNeverExported =
      std::to_array<std::pair<RowKind, std::string_view>>({{RowKind::Waits, "wait"},
                                                           {RowKind::OsCalls, "OS call"},
                                                           {RowKind::Samples, "sampled frame"},
                                                           {RowKind::Faults, "unified memory event"},
                                                           {RowKind::MeasuredLaunches, "measured kernel"}});
  const std::vector<ScopedEvents> scope = resolveScope(*request.traces, request.scope, job);
  std::vector<std::string> parts;
  const auto list = [&](RowKind row, std::optional<EventKind> kind, std::string_view noun) {
    std::int64_t count = 0;
    for (const ScopedEvents& events : scope)
      events.forEachInShard(row, {}, job, [&](const Event& event) {
        count += !kind || events.trace().kindOf(event.name) == kind ? 1 : 0;
      });
    if (count > 0) parts.push_back(formatCount(count, noun));
  };
  list(RowKind::Stream, EventKind::Graph, "whole graph");
  for (const auto& [row, noun] : kNeverExported) list(row, std::nullopt, noun);
  if (format != ExportFormat::ChromeJson) list(RowKind::Overhead, std::nullopt, "profiler overhead record");
  std::int64_t counters = 0;
  for (const ScopedEvents& events : scope)
    counters += std::ranges::count_if(events.trace().rows(),
                                      [](const Row& row) { return row.kind == RowKind::Counter && row.events > 0; });
  if (counters > 0) parts.push_back(formatCount(counters, "counter"));
  return parts.empty() ? "" : "The export leaves out " + joined(parts, ", ") + ".";
}

/// Empty if nothing is.
std::string disclosedBy(const TraceSet& traces, ExportFormat format, bool isShared) {
  if (format == ExportFormat::Html) return {};
  std::vector<std::string> parts;
  const bool keepsHosts = format == ExportFormat::Sqlite || (format == ExportFormat::ChromeJson && traces.size() == 1);
  const std::string_view host = traces[TraceId{}].fullName(traces[TraceId{}].facts().host);
  if (keepsHosts && !host.empty()) parts.push_back("the host's name (" + oneLine(host, 60) + ")");
  if (const std::set<std::string> paths = absolutePathsIn(traces); !paths.empty())
    parts.push_back(isShared ? "the names of source files, without the folders above them"
                             : "the absolute paths of source files, such as " + oneLine(*paths.begin(), 80));
  return parts.empty() ? "" : "The export holds " + joined(parts, " and ") + ".";
}

}  // namespace

std::vector<std::string> remarksOnExport(const ReportRequest& request, ExportFormat format,
                                         const Annotations& annotations, const Job& job) {
  std::vector<std::string> remarks{leftOutOf(request, format, job),
                                   disclosedBy(*request.traces, format, !annotations.view.empty())};
  std::erase(remarks, "");
  return remarks;
}

ExportFormat exportFormatOf(const Path& target) {
  if (target == kStandardStream) return ExportFormat::ChromeJson;
  const std::string ending = lowerCase(target.extension().string());
  if (ending.empty() || fs::is_directory(target)) return ExportFormat::Csv;
  if (ending == ".sqlite" || ending == ".db") return ExportFormat::Sqlite;
  if (ending == ".html" || ending == ".htm") return ExportFormat::Html;
  if (ending == ".json" || ending == ".png") return ending == ".json" ? ExportFormat::ChromeJson : ExportFormat::Png;
  throw InputError("Warpline does not export " + ending + " files" + (ending == ".csv" ? " singly." : "."),
                   "Name a .html, .sqlite, .json or .png file; or a folder, which gets a CSV file for each table.");
}

void exportScope(const ReportRequest& request, const Path& target, Existing existing, const Job& job,
                 const Annotations& annotations) {
  const ExportFormat format = exportFormatOf(target);
  removeLeftovers(target, format);
  if (format == ExportFormat::Csv) return writeCsvFiles(request, target, existing, job);
  checkTarget(target, pathsOf(*request.traces), existing);
  if (format == ExportFormat::Sqlite) return exportDatabase(request, target, job, annotations.view);
  if (format == ExportFormat::Png) throw InputError("A picture is made by the window.", "Use: warpline screenshot");
  TextFile file(target);
  const TextSink sink = [&file](std::string_view text) { file.write(text); };
  if (format == ExportFormat::Html) {
    writeHtmlReport(request, bookmarksInScope(request, annotations.bookmarks, job), sink, job);
  } else {
    writeChromeJson(request, sink, job);
  }
  file.commit();
}

}  // namespace warpline
