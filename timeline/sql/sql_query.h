#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// Runs one SQLite statement on the schema of docs/sql.md, whose tables hold the events of the scope. It can only read:
/// it cannot write, attach a file or load an extension. A mistake in it is an InputError.
/// It stops at `mostBytes` of rows, and the table's note then says so.
[[nodiscard]] TablePtr runQuery(const ReportRequest& request, const std::string& query, const Job& job,
                                std::uint64_t mostBytes = std::uint64_t{1} << 30);

/// The same in constant memory and without an end: `take` gets the rows a few thousand at a time, and at least one
/// table.
void streamQuery(const ReportRequest& request, const std::string& query, const Job& job,
                 const std::function<void(const Table&)>& take);

struct ExampleQuery {
  std::string_view title;
  std::string_view query;
};

[[nodiscard]] std::span<const ExampleQuery> exampleQueries();

}  // namespace warpline
