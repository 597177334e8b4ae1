#pragma once

#include <cstdint>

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

}  // namespace warpline
