#pragma once

#include <cstdint>

#include "timeline/model/event.h"

namespace warpline {

/// The values of `eventType` in an export's NVTX_EVENTS.
enum NvtxType : std::uint8_t {
  kCategoryName = 33,
  kMark = 34,
  kThreadName = 39,
  kPushPop = 59,
  kStartEnd = 60,
  kImportedMark = 65,
  kImportedPushPop = 70,
  kImportedStartEnd = 71,
  kDomainCreated = 75,
  kDomainDestroyed = 76,
};

/// The values of `severity` in DIAGNOSTIC_EVENT.
inline constexpr std::int64_t kWarningSeverity = 2;
inline constexpr std::int64_t kErrorSeverity = 3;
/// A pid and a tid each take 24 bits of a globalTid.
inline constexpr std::uint32_t kIdMask = 0xFFFFFF;

/// Nsight Systems numbers these from pageable, where CUPTI starts with unknown.
[[nodiscard]] constexpr MemoryKind memoryKindOf(std::int64_t number) {
  return number >= 0 && number < std::ssize(kMemoryKindNames) - 1 ? static_cast<MemoryKind>(number + 1)
                                                                  : MemoryKind::Unknown;
}

}  // namespace warpline
