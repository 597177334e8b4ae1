#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// Runs one SQLite statement on the schema of docs/sql.md, whose tables hold the events of the scope. It can only read:
/// it cannot write, attach a file or load an extension. A mistake in it is an InputError.
[[nodiscard]] TablePtr runQuery(const ReportRequest& request, const std::string& query, const Job& job);

struct ExampleQuery {
  std::string_view title;
  std::string_view query;
};

[[nodiscard]] std::span<const ExampleQuery> exampleQueries();

}  // namespace warpline
