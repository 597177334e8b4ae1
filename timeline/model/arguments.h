#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpline {

// An event's arguments are kept packed in one text: keys and values in turn, each ending in 0.

struct Argument {
  std::string_view key;
  std::string_view value;
};

void appendArgument(std::string& packed, std::string_view key, std::string_view value);
[[nodiscard]] std::vector<Argument> unpackArguments(std::string_view packed);

}  // namespace warpline
