#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "importers/ncu/ncu_numbers.h"

namespace warpline {

/// One launch in Nsight Compute's CSV, still as text.
struct NcuLaunch {
  /// The columns that describe it, by their titles in lower case, such as "kernel name".
  std::map<std::string, std::string, std::less<>> columns;
  /// Under the names that the raw page has for them, as far as Warpline uses them; the others under their labels.
  std::vector<NcuValue> values;

  /// Empty if there is no such column.
  [[nodiscard]] std::string_view operator[](std::string_view title) const {
    const auto found = columns.find(title);
    return found == columns.end() ? std::string_view() : found->second;
  }
};

/// Where the line of titles starts, after any output of ncu and of the program; or npos.
[[nodiscard]] std::size_t findNcuHeader(std::string_view text);
struct NcuPages {
  std::vector<NcuLaunch> launches;
  /// The text ends within a line or within its last launch.
  bool isCut = false;
};

/// Reads the details page, the raw page, or that page as the window saves it, or several that were joined. Throws an
/// InputError.
[[nodiscard]] NcuPages readNcuPages(std::string_view text);

}  // namespace warpline
