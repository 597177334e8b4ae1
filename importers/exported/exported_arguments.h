#pragma once

#include <vector>

#include "importers/sqlite/database.h"
#include "timeline/store/trace_builder.h"

namespace warpline {

/// The `arguments` table of a database that Warpline exported, as attributes. 8 bytes for each event that has any.
class ExportedArguments {
 public:
  /// Reads the rows for which the SQL expression `condition` holds.
  ExportedArguments(Database& database, std::string_view condition, TraceBuilder& builder);

  [[nodiscard]] AttributeSetId of(std::int64_t event) const;

 private:
  /// Sorted.
  std::vector<std::pair<std::uint32_t, AttributeSetId>> sets_;
};

}  // namespace warpline
