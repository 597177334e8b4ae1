#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "importers/exported/detail_tables.h"
#include "importers/exported/exported_arguments.h"

namespace warpline {

/// The first columns of every table of events, as they are asked for.
enum ExportedColumn : std::uint8_t { kExportedStart, kExportedDuration, kExportedId, kExportedName };

/// With its times and arguments.
[[nodiscard]] RawEvent exportedEvent(const SqlRow& row, NameId name, const ExportedArguments& arguments);

/// Reads the tables of detail_tables.h for one trace of a database. The exports of Warpline 0.1 have none of them.
class ExportedDetails {
 public:
  /// Makes the trace's rows. `condition` picks the trace's part of each table.
  ExportedDetails(Database& database, std::string condition, TraceBuilder& builder);

  /// Whether the database says which row each event lies on.
  [[nodiscard]] bool hasRows() const { return !lanes_.empty(); }
  /// Nothing unless the database places the event on a row of that kind.
  [[nodiscard]] std::optional<RowId> rowOf(std::int64_t event, RowKind kind) const;
  /// Without its name and its GPU.
  [[nodiscard]] std::optional<Launch> launchOf(std::int64_t event) const;
  void addGpusTo(Transfer& transfer, std::int64_t event) const;

  /// Reads the events that the schema's own tables do not hold, the counters, and what was amiss in the source.
  void readRest(const ExportedArguments& arguments);

 private:
  void scan(const DetailTable& table, const RowVisitor& visit);
  [[nodiscard]] std::optional<RowId> findRow(std::int64_t exported, RowKind kind) const;
  [[nodiscard]] RowId findRow(std::int64_t exported) const;
  [[nodiscard]] RowId makeRow(const SqlRow& row);
  void readLaunches();
  void readOtherEvent(const SqlRow& row, const ExportedArguments& arguments);
  void readCounters();

  Database& database_;
  std::string condition_;
  TraceBuilder& builder_;
  /// By their numbers in the database.
  std::map<std::int64_t, RowId> rows_;
  /// By the id of their first event.
  std::map<std::int64_t, RowId> lanes_;
  Interner<Launch> launches_;
  /// Events with their positions in `launches_`, sorted.
  std::vector<std::pair<std::int64_t, std::uint32_t>> launchOfEvent_;
  std::map<std::int64_t, std::pair<std::int16_t, std::int16_t>> gpusOfCopy_;
};

}  // namespace warpline
