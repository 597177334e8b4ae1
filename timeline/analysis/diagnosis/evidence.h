#pragma once

#include <string>
#include <vector>

#include "timeline/model/trace_set.h"

namespace warpline {

/// The events or stretches that a fix is about, in the whole scope.
struct Evidence {
  /// The name that has the most of their time; may be empty.
  std::string subject;
  std::int64_t count = 0;
  Duration time;
  /// The longest of them, on the shared clock. Host work outside all ranges has a trace, but no event.
  EventRef example;
  TimeRange longest;
  /// The first of them, by which the line with the most time is found.
  struct Instance {
    TimeRange span;
    EventRef event;
  };
  std::vector<Instance> instances;

  void add(TimeRange span, EventRef event);
};

}  // namespace warpline
