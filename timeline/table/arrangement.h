#pragma once

#include <limits>
#include <set>
#include <string>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/table/table.h"

namespace warpline {

struct ArrangeOptions {
  std::optional<std::size_t> sortColumn;
  bool descending = false;
  /// Keeps rows that have this text, in any case, in a column of names. In a tree, also those above them.
  std::string filter;
  /// The rows of a tree whose children are shown. A filter opens the way to what it finds.
  std::set<std::size_t> expanded;
};

/// The rows of a table in the order to show them. Leaving a flat table as it is costs nothing.
class Arrangement {
 public:
  Arrangement() = default;
  Arrangement(const Table& table, const ArrangeOptions& options, const Job& job);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t operator[](std::size_t position) const {
    return rows_.empty() ? position : rows_[position];
  }
  [[nodiscard]] bool hasChildren(std::size_t row) const { return row < hasChildren_.size() && hasChildren_[row]; }

 private:
  void nest(const Table& table, const ArrangeOptions& options, const std::vector<bool>& found);

  std::size_t size_ = 0;
  std::vector<std::uint32_t> rows_;
  std::vector<bool> hasChildren_;
};

[[nodiscard]] int depthOf(const Table& table, std::size_t row);

/// For a Table::Digest::Numbers: integers that are in the order of the doubles, and what stands for an unknown value.
[[nodiscard]] std::int64_t orderedBits(double value);
inline constexpr std::int64_t kUnknownKey = std::numeric_limits<std::int64_t>::min();

}  // namespace warpline
