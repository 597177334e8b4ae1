#pragma once

#include "timeline/sql/schema.h"

namespace warpline {

/// `arguments(file, id, key, value)`: a row for each attribute of each event of the scope.
[[nodiscard]] std::unique_ptr<const Relation> argumentRelation(const ReportRequest& request, const Job& job);

}  // namespace warpline
