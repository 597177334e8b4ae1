#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "importers/sqlite/table_source.h"
#include "timeline/base/packed_numbers.h"

// The rows that one batch of a report has of one table, while they wait for their scan. Each column is stored by
// itself, in as few bytes as the spread of its values needs. A text is a number that says where it lies.

namespace warpline {

class RowPacker {
 public:
  /// The cells of a whole row, which are to be filled. They may be SqlRow::kNull.
  [[nodiscard]] std::int64_t* addRow(std::size_t columnCount) {
    if (used_ + columnCount > cells_.size()) cells_.resize(2 * cells_.size() + columnCount);
    return cells_.data() + std::exchange(used_, used_ + columnCount);
  }
  /// Returns the cell that stands for it.
  [[nodiscard]] std::int64_t keepText(std::string_view text);
  [[nodiscard]] bool empty() const { return used_ == 0; }

  /// Appends what PackedRows reads to `bytes`, and starts over.
  void packInto(std::string& bytes, std::size_t columnCount);

 private:
  /// It only grows, so that no cell is cleared twice.
  std::vector<std::int64_t> cells_;
  std::size_t used_ = 0;
  std::string texts_;
};

/// A view of what a RowPacker has packed.
class PackedRows {
 public:
  PackedRows(const std::byte* packed, std::size_t columnCount);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// The column after the last is all NULL.
  [[nodiscard]] std::int64_t cell(std::size_t row, std::size_t column) const {
    const PackedColumn& own = columns_[column];
    const std::uint64_t stored = loadPacked(own.cells + row * own.width, own.width);
    return stored == 0 ? SqlRow::kNull : static_cast<std::int64_t>(own.base + stored);
  }
  [[nodiscard]] std::string_view textAt(std::int64_t cell) const;

 private:
  struct PackedColumn {
    /// One less than its least value, since 0 stands for NULL.
    std::uint64_t base = 0;
    std::size_t width = 0;
    const std::byte* cells = nullptr;
  };

  std::size_t size_ = 0;
  std::vector<PackedColumn> columns_;
  const std::byte* texts_ = nullptr;
};

}  // namespace warpline
