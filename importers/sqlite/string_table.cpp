#include "importers/sqlite/string_table.h"

namespace warpline {

StringTable::StringTable(TableSource& database, std::string_view table, std::string_view idColumn,
                         TraceBuilder& builder)
    : builder_(builder), table_(table) {
  database.scan(table, std::string(idColumn) + " $value",
                [this](const SqlRow& row) { strings_.emplace(row[0], row.text(1)); });
}

std::string_view StringTable::find(std::int64_t id) const {
  const auto found = strings_.find(id);
  return found == strings_.end() ? std::string_view() : found->second;
}

std::string StringTable::text(std::int64_t id) {
  if (const auto found = strings_.find(id); found != strings_.end()) return found->second;
  const std::string number = id == SqlRow::kNull ? "NULL" : std::to_string(id);
  builder_.report(Problem::DanglingId, table_ + " has no string " + number);
  return "(name " + number + ")";
}

}  // namespace warpline
