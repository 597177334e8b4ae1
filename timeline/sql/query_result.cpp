#include "timeline/sql/query_result.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <bit>
#include <cstring>

#include "timeline/base/text.h"
#include "timeline/table/arrangement.h"

namespace warpline {
namespace {

template <typename T>
void put(SpillFile& file, const T& value) {
  file.append(std::as_bytes(std::span(&value, 1)));
}

template <typename T>
T take(ByteSpan& bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes = bytes.subspan(sizeof value);
  return value;
}

std::string textAt(sqlite3_stmt* statement, int column) {
  const bool isBlob = sqlite3_column_type(statement, column) == SQLITE_BLOB;
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement, column));
  const std::string_view bytes(data, static_cast<std::size_t>(sqlite3_column_bytes(statement, column)));
  if (!isBlob) return toValidUtf8(bytes);
  std::string digits;
  for (const char byte : bytes) digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return digits;
}

/// A name such as `total_ns` says how people should read the numbers.
ColumnType numericTypeOf(std::string_view name) {
  if (name == "start_ns" || name == "end_ns") return ColumnType::Time;
  if (name.ends_with("_ns")) return ColumnType::Duration;
  if (name.ends_with("_percent")) return ColumnType::Percent;
  return name == "bytes" || name.ends_with("_bytes") ? ColumnType::Bytes : ColumnType::Id;
}

}  // namespace

QueryResult::QueryResult(sqlite3_stmt* statement, std::shared_ptr<const TraceSet> traces)
    : traces_(std::move(traces)), held_(static_cast<std::size_t>(sqlite3_column_count(statement))) {
  for (int column = 0; column < std::ssize(held_); ++column) {
    const std::string given = toValidUtf8(sqlite3_column_name(statement, column));
    std::string name = given;
    for (int copy = 2; std::ranges::count(names_, name) > 0; ++copy) name = fmt::format("{}_{}", given, copy);
    names_.push_back(name);
    const char* origin = sqlite3_column_origin_name(statement, column);
    if (origin != nullptr && !idColumn_ && origin == std::string_view("id")) idColumn_ = column;
    if (origin != nullptr && !fileColumn_ && origin == std::string_view("file")) fileColumn_ = column;
  }
}

void QueryResult::append(sqlite3_stmt* statement) {
  put(offsets_, cells_.size());
  for (int column = 0; column < std::ssize(held_); ++column) {
    const int found = sqlite3_column_type(statement, column);
    const auto type = static_cast<std::uint8_t>(found == SQLITE_BLOB ? SQLITE_TEXT : found);
    put(cells_, type);
    if (type == SQLITE_FLOAT) {
      held_[column].real = true;
      put(cells_, sqlite3_column_double(statement, column));
    } else if (type == SQLITE_TEXT) {
      held_[column].text = true;
      const std::string text = textAt(statement, column);
      put(cells_, std::uint64_t{text.size()});
      cells_.append(std::as_bytes(std::span(text)));
    } else {
      put(cells_, sqlite3_column_int64(statement, column));
    }
  }
}

void QueryResult::seal() {
  cellBytes_ = cells_.bytes();
  offsetBytes_ = offsets_.bytes();
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const ColumnType textType = names_[i].ends_with("name") ? ColumnType::Name : ColumnType::Text;
    columns_.push_back({names_[i], names_[i], held_[i].text ? textType : numericTypeOf(names_[i])});
  }
}

Value QueryResult::cell(std::size_t row, std::size_t column) const {
  ByteSpan offset = offsetBytes_.subspan(row * sizeof(std::uint64_t));
  ByteSpan bytes = cellBytes_.subspan(take<std::uint64_t>(offset));
  for (std::size_t at = 0;; ++at) {
    const auto type = take<std::uint8_t>(bytes);
    const auto word = take<std::int64_t>(bytes);
    const std::size_t length = type == SQLITE_TEXT ? static_cast<std::size_t>(word) : 0;
    if (at < column) {
      bytes = bytes.subspan(length);
      continue;
    }
    if (type == SQLITE_TEXT) return std::string(reinterpret_cast<const char*>(bytes.data()), length);
    if (type == SQLITE_FLOAT) return std::bit_cast<double>(word);
    if (type == SQLITE_NULL) return {};
    return word;
  }
}

Table::Digest QueryResult::digest(std::size_t column, std::size_t first, std::span<std::int64_t> digests) const {
  // Whole and real numbers in one column sort rightly only as one kind.
  if (held_[column].text || !held_[column].real) return Digest::None;
  for (std::size_t i = 0; i < digests.size(); ++i) {
    const std::optional<double> number = numberOf(cell(first + i, column));
    digests[i] = number ? orderedBits(*number) : kUnknownKey;
  }
  return Digest::Numbers;
}

RowTarget QueryResult::target(std::size_t row) const {
  const auto numberBelow = [&](std::optional<std::size_t> column, std::size_t limit) -> std::optional<std::size_t> {
    const Value value = column ? cell(row, *column) : Value();
    const auto* number = std::get_if<std::int64_t>(&value);
    return number != nullptr && static_cast<std::size_t>(*number) < limit ? std::optional(*number) : std::nullopt;
  };
  const std::optional<std::size_t> file = traces_->size() == 1 ? 0 : numberBelow(fileColumn_, traces_->size());
  const std::optional<std::size_t> id =
      file ? numberBelow(idColumn_, (*traces_)[idAt<TraceId>(*file)].eventCount()) : std::nullopt;
  return id ? RowTarget{EventRef{idAt<TraceId>(*file), idAt<EventId>(*id)}} : RowTarget();
}

}  // namespace warpline
