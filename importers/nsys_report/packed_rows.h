#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "importers/sqlite/table_source.h"
#include "timeline/base/packed_numbers.h"

// The rows that one batch of a report has of one table, while they wait for their scan. Each column is stored by
// itself, in as few bytes as the spread of its values needs. A text is a number that says where it lies.

namespace warpline {

class RowPacker {
 public:
  /// Cells come row by row, and may be SqlRow::kNull.
  void add(std::int64_t cell) { cells_.push_back(cell); }
  void addText(std::string_view text);
  [[nodiscard]] bool empty() const { return cells_.empty(); }

  /// Appends what PackedRows reads to `bytes`, and starts over.
  void packInto(std::string& bytes, std::size_t columnCount);

 private:
  std::vector<std::int64_t> cells_;
  std::string texts_;
};

/// A view of what a RowPacker has packed.
class PackedRows {
 public:
  PackedRows(const std::byte* packed, std::size_t columnCount);

  [[nodiscard]] std::size_t size() const { return size_; }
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
