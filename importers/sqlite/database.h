#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "importers/sqlite/table_pages.h"
#include "importers/sqlite/table_source.h"
#include "timeline/base/job.h"
#include "timeline/platform/folders.h"

namespace warpline {

/// Someone else's SQLite database, read without changing it or creating anything beside it.
class Database final : public TableSource {
 public:
  /// Throws an InputError if the file is truncated or damaged.
  Database(const Path& path, Job& job);
  ~Database() override;

  [[nodiscard]] bool has(std::string_view table) const override;
  [[nodiscard]] bool has(std::string_view table, std::string_view column) const override;
  [[nodiscard]] std::vector<std::string> tables() const override;
  [[nodiscard]] std::int64_t countRows(std::string_view table) const;
  /// Whether scan() was asked for the table.
  [[nodiscard]] bool wasScanned(std::string_view table) const;

  /// From now on, scans of events and samples end after about this many rows.
  void limitEvents(std::int64_t rows) { mostRows_ = rows; }
  [[nodiscard]] bool isLimited() const { return mostRows_.has_value(); }
  void expect(const std::vector<std::string>& tables) override;
  /// A name with '*' in front is read as text too, after an 'n' if it is a number and a 't' if not.
  void scan(std::string_view table, std::string_view columns, const RowVisitor& visit) override {
    scanWhere(table, columns, "1", visit);
  }
  /// Only the rows for which an SQL expression holds.
  void scanWhere(std::string_view table, std::string_view columns, std::string_view condition, const RowVisitor& visit);

 private:
  class Connection;
  struct TableInfo {
    std::string name;
    /// With their places in a record; or nothing for the key, which may be stored elsewhere.
    std::map<std::string, std::optional<std::size_t>> columns;
    /// 0 if its records do not simply follow its columns.
    std::int64_t rootPage = 0;
    bool wasScanned = false;
  };

  [[nodiscard]] const TableInfo* find(std::string_view table) const;
  /// Nothing unless all that is selected can be read so.
  [[nodiscard]] std::optional<TablePages> pagesOf(const TableInfo& table, const Selection& selection) const;

  Job& job_;
  /// Holds a copy of a database whose journal must be replayed.
  std::optional<TemporaryFolder> copy_;
  std::string uri_;
  /// Nothing for a copy.
  std::optional<File> file_;
  std::vector<std::unique_ptr<Connection>> connections_;
  /// By name in lower case, as are their columns.
  std::map<std::string, TableInfo> tables_;
  std::int64_t expectedRows_ = 0;
  std::int64_t scannedRows_ = 0;
  std::optional<std::int64_t> mostRows_;
};

}  // namespace warpline
