#include "app/recorder/output_name.h"

#include <algorithm>
#include <cstdlib>

namespace warpline {

std::optional<std::string> expandOutputName(std::string_view pattern, std::string_view host, int pid) {
  std::string name;
  while (!pattern.empty()) {
    std::size_t taken = 2;
    if (pattern[0] != '%') {
      name += pattern[0];
      taken = 1;
    } else if (pattern.starts_with("%%")) {
      name += '%';
    } else if (pattern.starts_with("%p")) {
      name += std::to_string(pid);
    } else if (pattern.starts_with("%h")) {
      name += host;
    } else if (pattern.starts_with("%q{") && pattern.find('}') != std::string_view::npos) {
      taken = pattern.find('}') + 1;
      const char* found = std::getenv(std::string(pattern.substr(3, taken - 4)).c_str());
      std::string value = found == nullptr ? "unset" : found;
      // A value is part of a name, and never leads to another folder.
      std::ranges::replace(value, '/', '_');
      name += value;
    } else {
      return std::nullopt;
    }
    pattern.remove_prefix(taken);
  }
  return name;
}

std::string asOutputPattern(std::string_view path) {
  std::string pattern;
  for (const char c : path) pattern.append(c == '%' ? 2 : 1, c);
  return pattern;
}

}  // namespace warpline
