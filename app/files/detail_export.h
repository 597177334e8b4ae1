#pragma once

#include <map>

#include "app/files/export_writer.h"
#include "importers/exported/detail_tables.h"
#include "timeline/query/scope.h"

namespace warpline {

/// Writes the tables of importers/exported/detail_tables.h, one trace after the other.
class DetailExport {
 public:
  DetailExport(ExportWriter& database, const Job& job) : database_(database), job_(job) {}

  /// `file` is the trace's number in the database, and `clock` gives its times there.
  void add(const ScopedEvents& events, std::int64_t file, const ClockMap& clock);

 private:
  void insert(const DetailTable& table, std::vector<SqlValue> values);
  void writeRows(const Trace& trace);
  void writeLaunch(const Trace& trace, const Event& event);
  void writeWorkDetails(const ScopedEvents& events);
  void writeOtherEvents(const ScopedEvents& events);
  void writeCounters(const ScopedEvents& events);
  void writeKernelSamples(const ScopedEvents& events);
  void writeNotices(const Trace& trace);

  ExportWriter& database_;
  const Job& job_;
  /// A table is made when it gets its first row.
  std::map<std::string_view, ExportWriter::TableId> tables_;
  std::int64_t file_ = 0;
  ClockMap clock_;
};

}  // namespace warpline
