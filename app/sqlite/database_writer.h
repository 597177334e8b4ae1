#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "timeline/platform/file.h"

struct sqlite3;
struct sqlite3_stmt;

namespace warpline {

struct SqlBlob {
  std::string_view bytes;

  friend auto operator<=>(const SqlBlob&, const SqlBlob&) = default;
};

/// std::monostate is NULL.
using SqlValue = std::variant<std::monostate, std::int64_t, double, std::string_view, SqlBlob>;

/// Replaces `target`, and removes the journals of the database that was there.
void moveDatabaseIntoPlace(const Path& finished, const Path& target);

/// Writes a new SQLite database in one go. It appears whole on commit(), or not at all. Failures are InputErrors.
class DatabaseWriter {
 public:
  enum class TableId : std::uint32_t {};

  explicit DatabaseWriter(const Path& target);
  DatabaseWriter(const DatabaseWriter&) = delete;
  DatabaseWriter& operator=(const DatabaseWriter&) = delete;

  /// `columns` are apart by spaces. One with '$' in front is text, one with '%' real, one with '*' of any type, and any
  /// other an integer; one with '#' is the table's key.
  TableId create(std::string_view name, std::string_view columns);
  void insert(TableId table, std::span<const SqlValue> values);
  void insert(TableId table, std::initializer_list<SqlValue> values) { insert(table, {values.begin(), values.size()}); }
  /// Replaces any file that is there.
  void commit();

 private:
  void check(int status) const;
  void run(const std::string& statement) const;

  Path target_;
  UnfinishedPath temporary_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  std::vector<std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> inserts_;
};

}  // namespace warpline
