#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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
  /// For a column that was asked for with '$' or '*'. Empty for NULL.
  [[nodiscard]] std::string_view text(std::size_t column) const;
  /// For a column that was asked for with '%'. NaN for NULL.
  [[nodiscard]] double real(std::size_t column) const;

 private:
  const std::int64_t* cells_;
  const std::string* bytes_;
};

using RowVisitor = std::function<void(const SqlRow&)>;

/// Rows as one thread has read them for another.
class RowBatch {
 public:
  /// Empties it. `types` has the first character of each column as it was asked for.
  void begin(std::string_view types);

  /// The first character of the column as it was asked for.
  [[nodiscard]] char typeOf(std::size_t column) const { return types_[column]; }
  /// For an integer column; SqlRow::kNull suits any.
  void add(std::int64_t cell) {
    if (used_ == cells_.size()) cells_.resize(2 * used_ + 1);
    cells_[used_++] = cell;
  }
  /// The cells of a new row, which are to be filled.
  [[nodiscard]] std::int64_t* addRow() {
    if (used_ + types_.size() > cells_.size()) cells_.resize(2 * cells_.size() + types_.size());
    return cells_.data() + std::exchange(used_, used_ + types_.size());
  }
  void addReal(double value);
  void addText(std::string_view text);

  [[nodiscard]] std::size_t size() const { return used_ / types_.size(); }
  [[nodiscard]] SqlRow operator[](std::size_t row) const { return {&cells_[row * types_.size()], bytes_}; }
  void forEach(const RowVisitor& visit) const;

 private:
  std::string types_ = " ";
  /// It only grows, so that no cell is cleared twice.
  std::vector<std::int64_t> cells_;
  std::size_t used_ = 0;
  /// Texts, each after its length.
  std::string bytes_;
};

/// Tables of records: those of a database, or a report's under the names that its export would give them. An importer
/// that reads through this knows what the records mean, and nothing of how they are stored.
/// Any table or column may be missing, so everything is read through scan(), which allows for that.
class TableSource {
 public:
  TableSource() = default;
  TableSource(const TableSource&) = delete;
  TableSource& operator=(const TableSource&) = delete;
  virtual ~TableSource() = default;

  [[nodiscard]] virtual bool has(std::string_view table) const = 0;
  [[nodiscard]] virtual bool has(std::string_view table, std::string_view column) const = 0;
  [[nodiscard]] virtual std::vector<std::string> tables() const = 0;
  /// Says which tables are about to be scanned, so that progress is true.
  virtual void expect(const std::vector<std::string>& tables) = 0;
  /// Visits a table's rows in the order they are stored, one at a time, while other threads read ahead; so `visit` may
  /// run on any thread. `columns` are names apart by spaces. A name with '$' in front is read as text or bytes, one
  /// with '%' as a real number, and any other as an integer; `a|b` is the first of the two that the table has.
  virtual void scan(std::string_view table, std::string_view columns, const RowVisitor& visit) = 0;

 protected:
  struct Selection {
    /// See RowBatch::begin().
    std::string types;
    /// Empty for a column that the table lacks.
    std::vector<std::string> names;
  };

  [[nodiscard]] Selection select(std::string_view table, std::string_view columns) const;
};

}  // namespace warpline
