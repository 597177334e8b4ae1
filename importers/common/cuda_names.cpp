#include "importers/common/cuda_names.h"

#include <algorithm>
#include <string>

#include "timeline/base/text.h"

namespace warpline {

CopyKind copyKindOf(std::int64_t number) {
  return number > 0 && number < std::ssize(kCopyDirections) ? static_cast<CopyKind>(number) : CopyKind::Unknown;
}

CopyKind copyKindIn(std::string_view name) {
  constexpr auto kPlaces = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"devicearray", "a"}, {"array", "a"}, {"device", "d"}, {"host", "h"}, {"peer", "p"}, {"_", ""}, {"2", "to"}});
  // The kinds of memory follow in parentheses.
  std::string text = lowerCase(name.substr(0, std::min<std::size_t>(name.find(" ("), 200)));
  for (const auto& [word, letter] : kPlaces) {
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at))
      text.replace(at, word.size(), letter);
  }
  for (std::size_t i = kCopyDirections.size() - 1; i > 0; --i) {
    if (contains(text, lowerCase(kCopyDirections.at(i)))) return static_cast<CopyKind>(i);
  }
  return CopyKind::Unknown;
}

MemoryKind memoryKindIn(std::string_view text) {
  std::string name = lowerCase(trimmed(text));
  std::ranges::replace(name, '_', ' ');
  const auto found = std::ranges::find(kMemoryKindNames, name);
  return found == kMemoryKindNames.end() ? MemoryKind::Unknown
                                         : static_cast<MemoryKind>(found - kMemoryKindNames.begin());
}

NameId CudaNames::copy(CopyKind kind) {
  const std::string_view direction = kCopyDirections.at(indexOf(kind));
  return builder_.name(EventKind::Copy, direction.empty() ? "Memcpy" : "Memcpy " + std::string(direction), direction);
}

NameId CudaNames::wait(std::int64_t type) {
  constexpr auto kTypes =
      std::to_array<std::string_view>({"Wait", "Event sync", "Stream waits for event", "Stream sync", "Context sync"});
  return builder_.name(EventKind::Wait,
                       kTypes.at(type > 0 && type < std::ssize(kTypes) ? static_cast<std::size_t>(type) : 0));
}

NameId CudaNames::mark(std::string_view domain, std::string_view text) {
  return builder_.name(EventKind::Mark, std::string(domain).append(domain.empty() ? "" : ":").append(text));
}

NameId CudaNames::range(std::string_view domain, std::string_view text) {
  if (text.empty()) text = "(unnamed)";
  if (domain.empty()) return builder_.name(EventKind::Range, text);
  return builder_.name(EventKind::LibraryRange, std::string(domain).append(":").append(text), text);
}

std::int32_t totalSharedBytes(std::int32_t staticBytes, std::int32_t dynamicBytes) {
  if (staticBytes < 0 && dynamicBytes < 0) return kUnknown;
  const std::int64_t total = std::int64_t{std::max(staticBytes, 0)} + std::max(dynamicBytes, 0);
  return static_cast<std::int32_t>(std::min<std::int64_t>(total, std::numeric_limits<std::int32_t>::max()));
}

}  // namespace warpline
