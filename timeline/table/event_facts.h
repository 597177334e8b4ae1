#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/model/trace_set.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// What to write on an event: its short name, and a copy's size.
[[nodiscard]] std::string labelOf(const Trace& trace, const Event& event);

struct Fact {
  std::string label;
  std::string value;
  /// Another event that the value stands for.
  std::optional<EventRef> link;
  /// One of the few that are read first.
  bool isKey = false;
  /// What the figure means, for a tooltip.
  std::string help;
};

/// All that the trace knows of an event, ready to read. O(log n).
[[nodiscard]] std::vector<Fact> factsOf(const ReportRequest& request, EventRef ref);
/// The few fields for a tooltip, as one phrase: "grid 4096, block 256, 32 registers". May be empty.
[[nodiscard]] std::string tooltipOf(const ReportRequest& request, EventRef ref);

}  // namespace warpline
