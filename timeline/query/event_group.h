#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "timeline/model/trace_set.h"
#include "timeline/query/event_bits.h"

namespace warpline {

/// Some GPU work that a row of a table stands for. The rows of one table share a partition of the work into small
/// parts.
struct EventGroup {
  static constexpr std::uint32_t kNoPart = 0xFFFFFFFF;
  /// For each trace, by EventId.
  using Partition = std::vector<std::vector<std::uint32_t>>;

  std::string title;
  std::shared_ptr<const Partition> partOf;
  /// Sorted.
  std::vector<std::uint32_t> parts;

  /// O(GPU work). It is not sealed.
  [[nodiscard]] EventBits eventsIn(TraceId id, const Trace& trace) const {
    EventBits events(trace.eventCount());
    const std::vector<std::uint32_t>& own = partOf->at(indexOf(id));
    for (std::uint32_t i = 0; i < own.size(); ++i) {
      if (own[i] != kNoPart && std::ranges::binary_search(parts, own[i])) events.insert(i);
    }
    return events;
  }
};

}  // namespace warpline
