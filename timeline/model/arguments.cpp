#include "timeline/model/arguments.h"

#include <algorithm>

#include "timeline/base/text.h"

namespace warpline {

void appendArgument(std::string& packed, std::string_view key, std::string_view value) {
  for (const std::string_view text : {key, value}) {
    const std::size_t start = packed.size();
    packed.append(text);
    if (contains(text, std::string_view("\0", 1)))
      std::replace(packed.begin() + static_cast<std::ptrdiff_t>(start), packed.end(), '\0', ' ');
    packed.push_back('\0');
  }
}

std::vector<Argument> unpackArguments(std::string_view packed) {
  const auto take = [&packed] {
    const std::string_view word = packed.substr(0, packed.find('\0'));
    packed.remove_prefix(std::min(word.size() + 1, packed.size()));
    return word;
  };
  std::vector<Argument> result;
  while (!packed.empty()) result.push_back({take(), take()});
  return result;
}

}  // namespace warpline
