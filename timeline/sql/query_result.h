#pragma once

#include "timeline/model/trace_set.h"
#include "timeline/platform/scratch.h"
#include "timeline/table/table.h"

struct sqlite3_stmt;

namespace warpline {

/// The rows that a query gave. All but the last few megabytes of them wait on disk.
class QueryResult final : public Table {
 public:
  QueryResult(sqlite3_stmt* statement, std::shared_ptr<const TraceSet> traces);

  /// Takes the row that the statement is on.
  void append(sqlite3_stmt* statement);
  /// Call after the last row.
  void seal();
  void setNote(std::string note) { note_ = std::move(note); }
  [[nodiscard]] std::uint64_t bytes() const { return cells_.size() + offsets_.size(); }

  [[nodiscard]] std::string note() const override { return note_; }

  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return columns_; }
  [[nodiscard]] std::size_t rowCount() const override { return offsets_.size() / sizeof(std::uint64_t); }
  [[nodiscard]] Value cell(std::size_t row, std::size_t column) const override;
  Digest digest(std::size_t column, std::size_t first, std::span<std::int64_t> digests) const override;
  /// A row is an event if it has the `id` of one, and, where several files are open, its `file`.
  [[nodiscard]] RowTarget target(std::size_t row) const override;

 private:
  struct Held {
    bool text = false;
    bool real = false;
  };

  std::shared_ptr<const TraceSet> traces_;
  std::string note_;
  std::vector<std::string> names_;
  std::vector<Held> held_;
  std::vector<ColumnInfo> columns_;
  std::optional<std::size_t> idColumn_;
  std::optional<std::size_t> fileColumn_;
  /// Each cell is its type, eight bytes, and for text as many more as those say.
  SpillFile cells_;
  SpillFile offsets_;
  ByteSpan cellBytes_;
  ByteSpan offsetBytes_;
};

}  // namespace warpline
