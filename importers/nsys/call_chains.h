#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "importers/sqlite/string_table.h"
#include "importers/sqlite/table_source.h"

namespace warpline {

/// The stacks of an export's calls. Those of Warpline's recordings have files and lines too.
class CallChains {
 public:
  CallChains(TableSource& source, const StringTable& strings);

  [[nodiscard]] bool empty() const { return chains_.empty(); }
  /// Appends the attribute, if there is a chain with that id.
  void append(std::string& packed, std::int64_t id) const;

 private:
  std::unordered_map<std::int64_t, std::string> chains_;
};

}  // namespace warpline
