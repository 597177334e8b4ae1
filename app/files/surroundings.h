#pragma once

#include "timeline/query/event_bits.h"
#include "timeline/query/scope.h"

namespace warpline {

/// What an export needs of the host's events so that the scope's GPU work keeps its launch calls and its ranges, some
/// of which lie outside the scope. Both sets are sealed.
struct Surroundings {
  /// The scope's own, and those that launched its work or made its waits.
  EventBits calls;
  /// Ranges, operators, frames, marks and overhead that reach into the scope's time, and those that own its work.
  EventBits ranges;
};

[[nodiscard]] Surroundings surroundingsOf(const ScopedEvents& events, const Job& job);

}  // namespace warpline
