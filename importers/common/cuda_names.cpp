#include "importers/common/cuda_names.h"

#include <string>

namespace warpline {

CopyKind copyKindOf(std::int64_t number) {
  return number > 0 && number < std::ssize(kCopyDirections) ? static_cast<CopyKind>(number) : CopyKind::Unknown;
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
