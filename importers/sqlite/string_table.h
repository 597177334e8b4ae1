#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "importers/sqlite/database.h"
#include "timeline/store/trace_builder.h"

namespace warpline {

/// A database's table of strings by id. A string gets into the trace only when an event or row uses it; the table
/// also holds the recorded program's environment, which must never be shown.
class StringTable {
 public:
  StringTable(Database& database, std::string_view table, std::string_view idColumn, TraceBuilder& builder);

  /// Empty if there is no such string.
  [[nodiscard]] std::string_view find(std::int64_t id) const;
  /// The string; or, with a diagnostic, a placeholder made from the id.
  [[nodiscard]] std::string text(std::int64_t id);

 private:
  TraceBuilder& builder_;
  std::string table_;
  std::unordered_map<std::int64_t, std::string> strings_;
};

/// Remembers what was worked out for an id, since millions of rows share a few. Small ids cost one lookup in an array.
class NameCache {
 public:
  template <typename Make>
  NameId get(std::int64_t id, Make make) {
    constexpr std::int64_t kLargestDense = 1 << 20;
    const bool isDense = id >= 0 && id < kLargestDense;
    if (isDense && id >= std::ssize(dense_)) dense_.resize(static_cast<std::size_t>(id) + 1, NameId::None);
    NameId& name = isDense ? dense_[static_cast<std::size_t>(id)] : sparse_.try_emplace(id, NameId::None).first->second;
    if (name == NameId::None) name = make();
    return name;
  }

 private:
  std::vector<NameId> dense_;
  std::unordered_map<std::int64_t, NameId> sparse_;
};

}  // namespace warpline
