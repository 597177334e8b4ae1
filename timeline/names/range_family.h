#pragma once

#include <string_view>

namespace warpline {

/// A range's name without what numbers its instances: "ProfilerStep" for "ProfilerStep#7", "step" for "step 12",
/// "aten::add" for "aten::add, op_id = 93".
[[nodiscard]] constexpr std::string_view familyOf(std::string_view name) {
  for (const std::string_view mark : {", op_id", ", seq", ", sizes"}) name = name.substr(0, name.find(mark));
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::size_t stem = name.substr(0, digits).find_last_not_of(" #_-:=") + 1;
  return digits < name.size() && stem > 0 && stem < digits ? name.substr(0, stem) : name;
}

}  // namespace warpline
