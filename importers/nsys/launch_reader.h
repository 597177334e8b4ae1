#pragma once

#include <map>
#include <string>
#include <utility>

#include "importers/nsys/nsys_export.h"
#include "importers/sqlite/name_cache.h"

namespace warpline {

/// Reads how a kernel was launched from a row of the table of kernels, or of one with the same columns.
class LaunchReader {
 public:
  explicit LaunchReader(NsysExport& file);

  /// Those that read() needs, from NsysExport::kFirstOwn on. One more may follow them, as kNext.
  [[nodiscard]] static std::string columns();
  static constexpr std::size_t kNext = NsysExport::kFirstOwn + 19;

  [[nodiscard]] Launch read(const SqlRow& row, RowId stream);

 private:
  NsysExport& file_;
  NameCache mangledNames_;
  NameCache plainNames_;
  /// By globalPid and mangled name. NameId::None where two files define one.
  std::map<std::pair<std::int64_t, std::int64_t>, NameId> definitions_;
};

}  // namespace warpline
