#pragma once

#include <vector>

#include "timeline/sql/schema.h"

namespace warpline {

/// Calls `visit(values)` for each row that a cursor gives.
template <typename Visit>
void forEachRow(const Relation& relation, const RowFilter& filter, const Job& job, Visit visit) {
  std::vector<Value> values(relation.columns().size());
  for (const std::unique_ptr<RowCursor> row = relation.open(filter); row->next();) {
    job.throwIfCanceled();
    for (std::size_t column = 0; column < values.size(); ++column) values[column] = row->value(column);
    visit(values);
  }
}

}  // namespace warpline
