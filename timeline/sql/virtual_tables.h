#pragma once

#include <exception>

#include "timeline/sql/schema.h"

struct sqlite3;

namespace warpline {

/// What a database's virtual tables read, which must outlive it.
struct VirtualTables {
  std::vector<std::unique_ptr<const Relation>> relations;
  /// A report is worked out only when a query names it.
  ReportRequest request;
  const Job& job;
  std::vector<std::unique_ptr<const Relation>> reports;
  /// No exception may pass through SQLite, so one that a relation threw waits here.
  std::exception_ptr failure;
};

/// Creates a table for each relation and each report, and returns SQLite's status. Conditions on `start_ns`, `end_ns`
/// and `id` become binary searches, and so does a join on `correlation` or `call_id`.
[[nodiscard]] int createVirtualTables(sqlite3* database, VirtualTables& tables);

/// INTEGER, REAL or TEXT; or empty, for a column that keeps whatever it is given.
[[nodiscard]] std::string_view sqlTypeOf(ColumnType type);

}  // namespace warpline
