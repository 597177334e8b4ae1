#pragma once

#include <string>
#include <unordered_map>

#include "importers/sqlite/database.h"
#include "timeline/store/trace_builder.h"

namespace warpline {

/// A database's table of strings by id. A string gets into the trace only when an event or row uses it; the table
/// also holds the recorded program's environment, which must never be shown.
class StringTable {
 public:
  StringTable(TableSource& database, std::string_view table, std::string_view idColumn, TraceBuilder& builder);

  /// Empty if there is no such string.
  [[nodiscard]] std::string_view find(std::int64_t id) const;
  /// The string; or, with a diagnostic, a placeholder made from the id.
  [[nodiscard]] std::string text(std::int64_t id);

 private:
  TraceBuilder& builder_;
  std::string table_;
  std::unordered_map<std::int64_t, std::string> strings_;
};

}  // namespace warpline
