#pragma once

#include <array>

#include "timeline/model/packed_events.h"
#include "timeline/platform/scratch.h"
#include "timeline/store/raw_event.h"

namespace warpline {

/// Owns PackedEvents, and makes them from one event after another, in bounded memory.
class EventPacker {
 public:
  [[nodiscard]] std::uint32_t size() const { return size_; }

  /// Its times must be valid.
  void append(const RawEvent& event) {
    waiting_[size_++ % EventBlock::kEvents] = event;
    if (size_ % EventBlock::kEvents == 0) pack(waiting_);
  }
  /// Call once, after the last event.
  [[nodiscard]] PackedEvents finish();

 private:
  void pack(std::span<const RawEvent> events);

  std::array<RawEvent, EventBlock::kEvents> waiting_;
  std::uint32_t size_ = 0;
  std::uint64_t sum_ = 0;
  SpillFile blocks_;
  SpillFile bytes_;
};

}  // namespace warpline
