#pragma once

#include "timeline/table/event_fields.h"

namespace warpline {

/// The rows that a query wants of a relation, on the shared clock. A cursor may give more, but no fewer.
struct RowFilter {
  TimeRange starts = kAllTime;
  Time earliestEnd = kAllTime.start;
  std::optional<std::int64_t> id;
  std::optional<std::int64_t> file;
  /// A column of ids, by its position, and the value that it must have.
  std::optional<std::pair<std::size_t, std::int64_t>> equal;
};

class RowCursor {
 public:
  virtual ~RowCursor() = default;
  /// Moves to the first row, and then to each next one. False at the end.
  [[nodiscard]] virtual bool next() = 0;
  [[nodiscard]] virtual Value value(std::size_t column) const = 0;
  /// Differs between the rows of one relation, and is the same for a row under any filter.
  [[nodiscard]] virtual std::int64_t key() const = 0;
};

/// One table of the schema that SQL and exports share, for one scope. It reads the mapped traces and copies nothing.
class Relation {
 public:
  virtual ~Relation() = default;
  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual std::span<const ColumnInfo> columns() const = 0;
  /// The relation must outlive the cursor. Events come lane by lane, and times and ids are found by binary search.
  /// The second cursor for RowFilter::equal on a column builds an index of it. One thread at a time.
  [[nodiscard]] virtual std::unique_ptr<RowCursor> open(const RowFilter& filter) const = 0;
};

/// The columns of a table that are for programs.
[[nodiscard]] std::unique_ptr<const Relation> relationOf(std::string name, TablePtr table);

/// `kernels`, `copies`, `calls`, `ranges`, `threads`, `gpus` and `arguments`. Threads and GPUs ignore the scope.
/// `job` must outlive them.
[[nodiscard]] std::vector<std::unique_ptr<const Relation>> relationsOf(const ReportRequest& request, const Job& job);

}  // namespace warpline
