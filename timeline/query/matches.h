#pragma once

#include <optional>
#include <vector>

#include "timeline/model/trace_set.h"
#include "timeline/query/event_bits.h"
#include "timeline/query/hit_test.h"

namespace warpline {

/// The events that a search or a highlight picks out. Immutable.
class Matches {
 public:
  /// `stored` has one set of event ids for each trace.
  Matches(const TraceSet& traces, std::vector<EventBits> stored);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] const EventBits& stored(TraceId trace) const { return stored_[indexOf(trace)]; }
  /// As positions in the trace's derived lanes.
  [[nodiscard]] const EventBits& derived(TraceId trace) const { return derived_[indexOf(trace)]; }

  /// A place in the order of matches: by start on the shared clock, then by reference.
  struct Place {
    Time start;
    EventRef event{TraceId{}, EventId{}};

    auto operator<=>(const Place&) const = default;
  };

  [[nodiscard]] std::int64_t countBefore(const TraceSet& traces, Place place) const;
  /// The first match at or after `place`, or the last before it; it wraps around at the ends. O(lanes × log n).
  [[nodiscard]] std::optional<EventRef> step(const TraceSet& traces, Place place, Direction direction) const;

 private:
  template <typename Visit>
  void forEachLane(const TraceSet& traces, Place place, Visit visit) const;

  std::vector<EventBits> stored_;
  std::vector<EventBits> derived_;
  std::int64_t count_ = 0;
};

}  // namespace warpline
