#include "importers/sqlite/table_pages.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace warpline {
namespace {

constexpr std::uint8_t kInteriorPage = 5;
constexpr std::uint8_t kLeafPage = 13;
constexpr int kDeepestTree = 12;
/// A number that starts within a page may be read past its end by this much.
constexpr std::size_t kSlackBytes = 32;

template <std::size_t Size>
std::uint64_t bigEndian(const std::uint8_t* bytes) {
  std::uint64_t value = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Size; ++i) value |= std::uint64_t{bytes[i]} << 8 * (Size - 1 - i);
  return value;
}

std::uint64_t takeVarint(const std::uint8_t*& at) {
  std::uint64_t value = 0;
  for (int i = 0; i < 8; ++i) {
    value = value << 7 | (*at & 0x7FU);
    if (*at++ < 0x80) return value;
  }
  return value << 8 | *at++;
}

}  // namespace

TablePages::TablePages(const File& file, std::int64_t rootPage,
                       const std::vector<std::optional<std::size_t>>& positions)
    : file_(file), root_(static_cast<std::uint32_t>(rootPage)), buffers_(kDeepestTree) {
  std::array<std::uint8_t, 24> header{};
  file.readAt(0, {reinterpret_cast<char*>(header.data()), header.size()});
  pageBytes_ = bigEndian<2>(&header[16]) == 1 ? 0x10000 : bigEndian<2>(&header[16]);
  usableBytes_ = pageBytes_ - std::min<std::size_t>(header[20], pageBytes_);
  for (const std::optional<std::size_t>& position : positions) {
    if (!position) continue;
    isWanted_.resize(std::max(isWanted_.size(), *position + 1));
    isWanted_[*position] = 1;
  }
  values_.resize(isWanted_.size() + 1, SqlRow::kNull);
  for (const std::optional<std::size_t>& position : positions)
    positions_.push_back(position.value_or(isWanted_.size()));
}

bool TablePages::read(std::int64_t first, std::int64_t end, RowBatch& batch) {
  constexpr std::size_t kSmallestPage = 480;
  next_ = first;
  end_ = end;
  // No sound tree takes more, and one with a loop must end.
  pagesLeft_ = 2 * (end - first + kDeepestTree);
  return usableBytes_ >= kSmallestPage && readTree({&root_, 1}, 0, batch);
}

bool TablePages::load(std::uint32_t page, std::size_t count, std::vector<std::uint8_t>& bytes) const {
  const std::size_t size = count * pageBytes_;
  bytes.resize(std::max(bytes.size(), size + kSlackBytes));
  // The first page starts with the file's header, and is the schema's.
  return page > 1 &&
         file_.readAt((page - 1) * std::uint64_t{pageBytes_}, {reinterpret_cast<char*>(bytes.data()), size}) == size;
}

bool TablePages::readTree(std::span<const std::uint32_t> pages, int depth, RowBatch& batch) {
  constexpr std::size_t kLargestRead = std::size_t{128} << 10;
  pagesLeft_ -= std::ssize(pages);
  if (depth == kDeepestTree || pagesLeft_ < 0) return false;
  for (std::size_t count = 1; !pages.empty(); pages = pages.subspan(std::exchange(count, 1))) {
    while (count < pages.size() && pages[count] == pages[0] + count && count * pageBytes_ < kLargestRead) ++count;
    if (!load(pages[0], count, buffers_[depth])) return false;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint8_t* page = buffers_[depth].data() + i * pageBytes_;
      if (!(page[0] == kLeafPage ? readLeaf(page, batch)
                                 : page[0] == kInteriorPage && readInterior(page, depth, batch)))
        return false;
    }
  }
  return true;
}

bool TablePages::readInterior(const std::uint8_t* page, int depth, RowBatch& batch) {
  constexpr std::size_t kHeaderBytes = 12;
  const std::size_t cells = bigEndian<2>(page + 3);
  if (kHeaderBytes + 2 * cells > usableBytes_) return false;
  std::vector<std::uint32_t> children;
  for (std::size_t i = 0; i < cells; ++i) {
    const std::size_t offset = bigEndian<2>(page + kHeaderBytes + 2 * i);
    if (offset >= usableBytes_) return false;
    const std::uint8_t* key = page + offset + 4;
    const auto highest = static_cast<std::int64_t>(takeVarint(key));
    if (highest >= next_) children.push_back(static_cast<std::uint32_t>(bigEndian<4>(page + offset)));
    if (highest >= end_ - 1) return readTree(children, depth + 1, batch);
  }
  children.push_back(static_cast<std::uint32_t>(bigEndian<4>(page + 8)));
  return readTree(children, depth + 1, batch);
}

bool TablePages::readLeaf(const std::uint8_t* page, RowBatch& batch) {
  constexpr std::size_t kHeaderBytes = 8;
  // A record that is longer than a page less this goes on in other pages.
  constexpr std::size_t kKeptFree = 35;
  const std::size_t cells = bigEndian<2>(page + 3);
  if (cells == 0 || kHeaderBytes + 2 * cells > usableBytes_) return false;
  for (std::size_t i = 0, taken = 0; i < cells; ++i) {
    const std::size_t offset = bigEndian<2>(page + kHeaderBytes + 2 * i);
    if (offset < kHeaderBytes + 2 * cells || offset >= usableBytes_) return false;
    const std::uint8_t* at = page + offset;
    const std::uint64_t size = takeVarint(at);
    const auto id = static_cast<std::int64_t>(takeVarint(at));
    if (id < next_ && taken > 0) return false;
    if (id < next_) continue;
    if (id >= end_) break;
    if (size > usableBytes_ - kKeptFree || static_cast<std::size_t>(at - page) + size > usableBytes_ ||
        !readRecord(at, size, batch))
      return false;
    next_ = id + 1;
    ++taken;
  }
  return true;
}

bool TablePages::readRecord(const std::uint8_t* record, std::size_t size, RowBatch& batch) {
  // By serial type: NULL, integers of six sizes, a real number, and the constants 0 and 1.
  static constexpr std::array<std::uint8_t, 10> kSizes{0, 1, 2, 3, 4, 6, 8, 8, 0, 0};
  constexpr std::uint64_t kReal = 7;
  constexpr std::uint64_t kFirstText = 12;
  const std::uint8_t* types = record;
  const std::uint64_t headerBytes = takeVarint(types);
  if (headerBytes > size) return false;
  const std::size_t columns = isWanted_.size();
  std::int64_t* values = values_.data();
  std::uint64_t offset = headerBytes;
  for (std::size_t column = 0; column < columns; ++column) {
    // A column that was added later has its default, which only the schema knows.
    if (types >= record + headerBytes || offset > size) return false;
    const std::uint64_t type = *types < 0x80 ? *types++ : takeVarint(types);
    if (type - 1 < kReal - 1) {
      values[column] = static_cast<std::int64_t>(bigEndian<8>(record + offset)) >> (64 - 8 * kSizes[type]);
      offset += kSizes[type];
    } else if (type == 0 || type - (kReal + 1) < 2) {
      values[column] = type == 0 ? SqlRow::kNull : static_cast<std::int64_t>(type - (kReal + 1));
    } else if (isWanted_[column] == 0 && (type == kReal || type >= kFirstText)) {
      offset += type == kReal ? kSizes[type] : (type - kFirstText) / 2;
    } else {
      return false;
    }
  }
  std::int64_t* cell = batch.addRow();
  for (const std::size_t position : positions_) *cell++ = values[position];
  return offset <= size;
}

}  // namespace warpline
