#pragma once

#include <algorithm>
#include <vector>

#include "timeline/model/lane.h"

namespace warpline {

struct LanePart {
  Lane lane;
  IndexRange events;
};

/// Visits the events of stored lanes by start, then by end, as `visit(part's position, Event)`. O(n log parts).
template <typename Visit>
void mergeByStart(const std::vector<LanePart>& parts, Visit visit) {
  struct Cursor {
    Time start;
    Duration duration;
    std::uint32_t part;
    std::uint32_t next;

    auto operator<=>(const Cursor&) const = default;
  };
  std::vector<EventSlice> slices;
  std::vector<Cursor> heap;
  for (const LanePart& part : parts) {
    const EventSlice& slice = slices.emplace_back(part.lane.slice(part.events));
    const auto position = static_cast<std::uint32_t>(slices.size() - 1);
    if (slice.size() > 0) heap.push_back({slice[0].start(), slice[0].duration(), position, 0});
  }
  std::ranges::make_heap(heap, std::greater<>());
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, std::greater<>());
    Cursor& cursor = heap.back();
    const EventSlice& slice = slices[cursor.part];
    const std::uint32_t firstId = parts[cursor.part].lane.offset() + parts[cursor.part].events.first;
    // Stays on one lane for as long as it leads, which spares the heap most events.
    do {
      const PackedEvent event = slice[cursor.next];
      visit(cursor.part,
            Event{idAt<EventId>(firstId + cursor.next), cursor.start, cursor.duration, event.name(), event.detail()});
      if (++cursor.next == slice.size()) break;
      cursor.start = slice[cursor.next].start();
      cursor.duration = slice[cursor.next].duration();
    } while (heap.size() == 1 || cursor < heap.front());
    if (cursor.next == slice.size()) {
      heap.pop_back();
    } else {
      std::ranges::push_heap(heap, std::greater<>());
    }
  }
}

}  // namespace warpline
