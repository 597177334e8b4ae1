#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "timeline/model/trace_columns.h"
#include "timeline/store/interner.h"

namespace warpline {

/// The names of a trace under construction, each once for each kind of event that bears it.
class NameTable {
 public:
  /// Texts must be valid UTF-8. Without a `shortText`, a kernel's is worked out and any other's is the full one.
  NameId intern(EventKind kind, std::string_view fullText, std::string_view shortText = {});
  /// NameId::None if it is not there.
  [[nodiscard]] NameId find(EventKind kind, std::string_view fullText) const;

  /// Gives kernels that share a short name ones that tell them apart. Call after the last kernel has been named.
  void separateShortNames();

  [[nodiscard]] std::size_t size() const { return records_.size(); }
  [[nodiscard]] EventKind kindOf(NameId name) const { return kinds_[indexOf(name)]; }
  /// Valid until the next intern().
  [[nodiscard]] std::string_view text(NameId name) const;
  void expose(TraceColumns& columns) const;

 private:
  HashIndex index_;
  std::vector<NameRecord> records_;
  std::vector<EventKind> kinds_;
  std::string text_;
};

}  // namespace warpline
