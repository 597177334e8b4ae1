#pragma once

#include <string>

#include "timeline/query/scope.h"

namespace warpline {

/// A sentence on what one rank spent longer on than another, if that accounts for half of how much `later` it came in
/// all. `other` is what to call the peer.
[[nodiscard]] std::string whyLater(const TraceSet& traces, const ScopedEvents& slow, const ScopedEvents& peer,
                                   std::string_view other, Duration later, const Job& job);

}  // namespace warpline
