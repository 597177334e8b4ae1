#include "importers/sqlite/table_source.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "timeline/base/text.h"

namespace warpline {

std::string_view SqlRow::text(std::size_t column) const {
  if (!has(column)) return {};
  const char* start = bytes_->data() + cells_[column];
  std::uint32_t length = 0;
  std::memcpy(&length, start, sizeof length);
  return {start + sizeof length, length};
}

double SqlRow::real(std::size_t column) const {
  return has(column) ? std::bit_cast<double>(cells_[column]) : std::nan("");
}

void RowBatch::begin(std::string_view types) {
  types_ = types;
  used_ = 0;
  bytes_.clear();
}

void RowBatch::addReal(double value) {
  // Adding 0 turns -0, whose bits are those of NULL, into 0.
  add(std::bit_cast<std::int64_t>(value + 0.0));
}

void RowBatch::addText(std::string_view text) {
  const auto length = static_cast<std::uint32_t>(text.size());
  add(std::ssize(bytes_));
  bytes_.append(reinterpret_cast<const char*>(&length), sizeof length).append(text);
}

void RowBatch::forEach(const RowVisitor& visit) const {
  for (std::size_t at = 0; at < used_; at += types_.size()) visit(SqlRow(&cells_[at], bytes_));
}

TableSource::Selection TableSource::select(std::string_view table, std::string_view columns) const {
  Selection selection;
  for (const std::string_view column : split(columns, ' ')) {
    if (column.empty()) continue;
    selection.types += column[0];
    std::string& name = selection.names.emplace_back();
    for (const std::string_view choice : split(column.substr(column.find_first_not_of("$%*")), '|')) {
      if (name.empty() && has(table, choice)) name = choice;
    }
  }
  return selection;
}

}  // namespace warpline
