#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpline {

struct CsvRecord {
  /// Where it starts, counted from 1.
  std::size_t line = 0;
  /// Without quotes and the spaces around them, and without empty fields at the end. Never empty.
  std::vector<std::string> fields;
};

/// Splits text with any kind of line end into records, leaving out those that hold nothing.
[[nodiscard]] std::vector<CsvRecord> readCsv(std::string_view text, char separator);

}  // namespace warpline
