#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/model/trace_set.h"

namespace warpline {

/// From the end of the launch call to the start of the work; 0 if the work began during the call.
[[nodiscard]] std::optional<Duration> queuedTime(const Trace& trace, const Event& work);

/// What to write on an event: its short name, and a copy's size.
[[nodiscard]] std::string labelOf(const Trace& trace, const Event& event);

struct Fact {
  std::string label;
  std::string value;
  /// Another event that the value stands for.
  std::optional<EventRef> link;
  /// One of the few that are read first.
  bool isKey = false;
};

/// All that the trace knows of an event, ready to read. O(log n).
[[nodiscard]] std::vector<Fact> factsOf(const TraceSet& traces, EventRef ref);

}  // namespace warpline
