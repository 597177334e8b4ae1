#include "timeline/model/packed_events.h"

namespace warpline {

EventSlice PackedEvents::slice(IndexRange events) const {
  if (!events.empty()) {
    const std::span<const EventBlock> touched =
        blocks.slice({events.first / EventBlock::kEvents, (events.last - 1) / EventBlock::kEvents + 1});
    const std::size_t from = touched.front().offsetOf(events.first) - touched.front().sumBytes;
    static_cast<void>(bytes.slice(from, touched.back().offsetOf(events.last - 1) + touched.back().eventBytes - from));
  }
  return {blocks.unchecked(), bytes.unchecked(), events};
}

std::uint32_t PackedEvents::firstFrom(IndexRange among, Time time) const {
  // A block that holds no other events begins with its least start, so most of the search reads no events.
  constexpr std::uint32_t kEvents = EventBlock::kEvents;
  const IndexRange whole{among.first / kEvents + 1, among.last / kEvents};
  if (!whole.empty()) {
    const std::uint32_t later = partitionPoint(whole, [&](std::uint32_t i) { return blocks[i].leastStart < time; });
    if (later > whole.first) among.first = (later - 1) * kEvents;
    if (later < whole.last) among.last = later * kEvents;
  }
  return among.first + slice(among).firstFrom({0, among.size()}, time);
}

}  // namespace warpline
