#pragma once

#include <cstdint>
#include <vector>

#include "timeline/store/name_table.h"
#include "timeline/store/raw_event.h"
#include "timeline/store/row_spool.h"
#include "timeline/store/row_tree.h"

namespace warpline {

/// Names waits after the calls that made them, since recorders often give them the wrong type.
class WaitNames {
 public:
  /// Reads the calls once, if there are waits. Correlation ids count within a process, unless `oneProcess`.
  WaitNames(const RowTree& rows, RowSpool<RawEvent>& events, NameTable& names, bool oneProcess);

  /// The wait's own name where its call is unknown.
  [[nodiscard]] NameId of(const Row& row, const RawEvent& wait) const;

 private:
  struct Entry {
    RowId process;
    std::uint32_t correlation;
    NameId name;
    auto operator<=>(const Entry&) const = default;
  };

  bool oneProcess_;
  std::vector<Entry> entries_;
};

}  // namespace warpline
