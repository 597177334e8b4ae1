#pragma once

#include "timeline/base/ids.h"
#include "timeline/base/time.h"

namespace warpline {

/// Time of one kind, with the best example of it.
struct Cost {
  Duration total;
  std::int64_t count = 0;
  /// On the trace's clock.
  TimeRange longest;
  EventId example = EventId::None;

  void add(TimeRange span, EventId event) { add({span.length(), 1, span, event}); }
  void add(const Cost& more) {
    total += more.total;
    count += more.count;
    if (more.longest.length() <= longest.length()) return;
    longest = more.longest;
    example = more.example;
  }
};

}  // namespace warpline
