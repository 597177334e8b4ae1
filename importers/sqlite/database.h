#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/platform/folders.h"

namespace warpline {

/// One row of a scan. A column that the table lacks reads as NULL.
class SqlRow {
 public:
  static constexpr std::int64_t kNull = std::numeric_limits<std::int64_t>::min();

  SqlRow(const std::int64_t* cells, const std::string& bytes) : cells_(cells), bytes_(&bytes) {}

  /// kNull for NULL, and for anything that is no number.
  [[nodiscard]] std::int64_t operator[](std::size_t column) const { return cells_[column]; }
  [[nodiscard]] bool has(std::size_t column) const { return cells_[column] != kNull; }
  [[nodiscard]] std::int64_t get(std::size_t column, std::int64_t fallback) const {
    return has(column) ? cells_[column] : fallback;
  }
  /// `fallback` also where the value is negative or too large.
  [[nodiscard]] std::int32_t small(std::size_t column, std::int32_t fallback = 0) const {
    const std::int64_t value = cells_[column];
    return value >= 0 && value <= std::numeric_limits<std::int32_t>::max() ? static_cast<std::int32_t>(value)
                                                                           : fallback;
  }
  /// For a column that was asked for with '$'. Empty for NULL.
  [[nodiscard]] std::string_view text(std::size_t column) const;
  /// For a column that was asked for with '%'. NaN for NULL.
  [[nodiscard]] double real(std::size_t column) const;

 private:
  const std::int64_t* cells_;
  const std::string* bytes_;
};

/// Someone else's SQLite database, read without changing it or creating anything beside it.
/// Any table or column may be missing, so everything is read through scan(), which allows for that.
class Database {
 public:
  /// Throws an InputError if the file is truncated or damaged.
  Database(const Path& path, Job& job);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  [[nodiscard]] bool has(std::string_view table) const;
  [[nodiscard]] bool has(std::string_view table, std::string_view column) const;
  [[nodiscard]] std::vector<std::string> tables() const;
  [[nodiscard]] std::int64_t countRows(std::string_view table) const;
  /// Whether scan() was asked for the table.
  [[nodiscard]] bool wasScanned(std::string_view table) const;

  /// Says which tables are about to be scanned, so that progress is true.
  void expect(const std::vector<std::string>& tables);

  /// Visits a table's rows in the order they are stored, one at a time, while other threads read ahead; so `visit` may
  /// run on any thread. `columns` are names apart by spaces. A name with '$' in front is read as text or bytes, one
  /// with '%' as a real number, and any other as an integer; `a|b` is the first of the two that the table has.
  void scan(std::string_view table, std::string_view columns, const std::function<void(const SqlRow&)>& visit);

 private:
  class Connection;
  struct TableInfo {
    std::string name;
    std::set<std::string> columns;
    bool wasScanned = false;
  };

  [[nodiscard]] const TableInfo* find(std::string_view table) const;

  Job& job_;
  /// Holds a copy of a database whose journal must be replayed.
  std::optional<TemporaryFolder> copy_;
  std::string uri_;
  std::vector<std::unique_ptr<Connection>> connections_;
  /// By name in lower case, as are their columns.
  std::map<std::string, TableInfo> tables_;
  std::int64_t expectedRows_ = 0;
  std::int64_t scannedRows_ = 0;
};

}  // namespace warpline
