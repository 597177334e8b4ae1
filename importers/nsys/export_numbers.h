#pragma once

#include <cstdint>
#include <string>
#include <string_view>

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

struct PayloadHeader {
  std::int64_t domain;
  std::int64_t schema;
  std::uint64_t payloadBytes;
  std::uint64_t totalBytes;
};

/// A binary payload as an export's `binaryData` has it.
[[nodiscard]] inline std::string exportedPayload(std::int64_t domain, std::int64_t schema, std::string_view payload) {
  const PayloadHeader header{domain, schema, payload.size(), sizeof(PayloadHeader) + payload.size()};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(payload);
}

}  // namespace warpline
