#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "importers/nsys/export_numbers.h"
#include "importers/nsys/payload_layout.h"
#include "importers/sqlite/table_source.h"

namespace warpline {

/// Turns the payloads of NVTX ranges into attributes: NCCL's message sizes, for one.
class NvtxPayloads {
 public:
  /// Reads the schemas.
  explicit NvtxPayloads(TableSource& source);

  /// Appends each number and text of the payloads in `data` under the name that its schema gives it, and sets `message`
  /// if one of them names the event. False if one has no schema, or does not fit it. `process` is as
  /// NsysExport::processKey() gives it.
  bool appendBinary(std::string& packed, std::string& message, std::int64_t process, std::string_view data) const;
  /// Appends the payload as it is, and NCCL's message size if it has one.
  static void appendJson(std::string& packed, std::string_view json);

 private:
  struct Schema {
    std::vector<PayloadEntry> entries;
    /// Two different ones have its id.
    bool isAmbiguous = false;
  };

  /// By process, domain and id. A file gives only one of the first two, and the other is SqlRow::kNull.
  std::map<std::array<std::int64_t, 3>, Schema> schemas_;
};

}  // namespace warpline
