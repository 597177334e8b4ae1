#include "importers/nsys_report/packed_rows.h"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

// First comes the number of rows, then for each column its base, its width and its cells, and then the texts, each
// after its length.

namespace warpline {
namespace {

constexpr std::size_t kWordBytes = sizeof(std::uint64_t);

void appendWord(std::string& bytes, std::uint64_t word) {
  bytes.append(reinterpret_cast<const char*>(&word), kWordBytes);
}

std::uint64_t takeWord(const std::byte*& at) { return loadPacked(std::exchange(at, at + kWordBytes), kWordBytes); }

}  // namespace

std::int64_t RowPacker::keepText(std::string_view text) {
  const std::int64_t cell = std::ssize(texts_);
  appendWord(texts_, text.size());
  texts_ += text;
  return cell;
}

void RowPacker::packInto(std::string& bytes, std::size_t columnCount) {
  const std::span<const std::int64_t> cells(cells_.data(), std::exchange(used_, 0));
  const std::size_t rows = cells.size() / columnCount;
  appendWord(bytes, rows);
  for (std::size_t column = 0; column < columnCount; ++column) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t most = SqlRow::kNull;
    for (std::size_t i = column; i < cells.size(); i += columnCount) {
      least = cells[i] == SqlRow::kNull ? least : std::min(least, cells[i]);
      most = std::max(most, cells[i]);
    }
    const std::uint64_t base = static_cast<std::uint64_t>(least) - 1;
    const std::size_t width = most == SqlRow::kNull ? 0 : packedBytesFor(static_cast<std::uint64_t>(most) - base);
    appendWord(bytes, base);
    appendWord(bytes, width);
    const std::size_t start = bytes.size();
    bytes.resize(start + rows * width + kPackedSlack);
    auto* at = reinterpret_cast<std::byte*>(&bytes[start]);
    for (std::size_t i = column; width > 0 && i < cells.size(); i += columnCount)
      at = storePacked(at, cells[i] == SqlRow::kNull ? 0 : static_cast<std::uint64_t>(cells[i]) - base, width);
  }
  bytes += texts_;
  texts_.clear();
}

PackedRows::PackedRows(const std::byte* packed, std::size_t columnCount)
    : columns_(columnCount + 1, {.cells = packed}) {
  size_ = takeWord(packed);
  for (PackedColumn& column : std::span(columns_).first(columnCount)) {
    column.base = takeWord(packed);
    column.width = takeWord(packed);
    column.cells = std::exchange(packed, packed + size_ * column.width + kPackedSlack);
  }
  texts_ = packed;
}

std::string_view PackedRows::textAt(std::int64_t cell) const {
  const std::byte* at = texts_ + cell;
  const std::size_t length = takeWord(at);
  return {reinterpret_cast<const char*>(at), length};
}

}  // namespace warpline
