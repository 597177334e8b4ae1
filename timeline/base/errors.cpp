#include "timeline/base/errors.h"

#include <span>

#include "timeline/base/text.h"

namespace warpline {

void refuseMissing(const std::string& wanted, const std::vector<std::string>& choices) {
  constexpr std::size_t kMostListed = 12;
  const std::span<const std::string> listed(choices.data(), std::min(choices.size(), kMostListed));
  throw InputError("The trace has no " + wanted + ".",
                   choices.empty() ? "It has none at all."
                                   : "It has: " + joined(listed, ", ") + (choices.size() > kMostListed ? ", …" : ""));
}

}  // namespace warpline
