#pragma once

#include <cstdint>

#include "timeline/model/attributes.h"
#include "timeline/model/event.h"

namespace warpline {

/// In place of a time that the file lacks.
inline constexpr Time kMissingTime{std::numeric_limits<std::int64_t>::min()};
/// In place of the end of a range that was never closed.
inline constexpr Time kNeverEnded{std::numeric_limits<std::int64_t>::min() + 1};

/// An event as an importer decodes it: in any order, and with times that may be nonsense.
struct RawEvent {
  Time start;
  Time end;
  NameId name = NameId::None;
  /// See Event::detail. The builder sets a call's.
  std::uint32_t detail = 0;
  /// Ties a call to its GPU events; 0 for none.
  std::uint32_t correlation = 0;
  AttributeSetId attributes = AttributeSetId::None;
};

}  // namespace warpline
