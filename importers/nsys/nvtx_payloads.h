#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "importers/nsys/export_numbers.h"
#include "importers/sqlite/table_source.h"

namespace warpline {

/// Turns the payloads of NVTX ranges into attributes: NCCL's message sizes, for one.
class NvtxPayloads {
 public:
  /// Reads the schemas.
  explicit NvtxPayloads(TableSource& source);

  /// Appends each whole number of the payloads in `data` under the name that its schema gives it.
  /// False if one has no schema, or does not fit it. `process` is as NsysExport::processKey() gives it.
  bool appendBinary(std::string& packed, std::int64_t process, std::string_view data) const;
  /// Appends the payload as it is, and NCCL's message size if it has one.
  static void appendJson(std::string& packed, std::string_view json);

 private:
  struct Entry {
    std::string name;
    std::int64_t type = 0;
    std::int64_t offset = 0;

    friend bool operator==(const Entry&, const Entry&) = default;
  };

  struct Schema {
    std::map<std::int64_t, Entry> entries;
    /// Two different ones have its id.
    bool isAmbiguous = false;
  };

  /// By process, domain and id. A file gives only one of the first two, and the other is SqlRow::kNull.
  std::map<std::array<std::int64_t, 3>, Schema> schemas_;
};

}  // namespace warpline
