#include "timeline/model/measuring_spans.h"

namespace warpline {

std::vector<TimeRange> measuringSpansOf(const Trace& trace) {
  std::vector<TimeRange> spans;
  for (const Lane lane : trace.storedLanes()) {
    if (trace.row(lane.row()).kind != RowKind::Overhead) continue;
    for (std::uint32_t i = 0; i < lane.size(); ++i) {
      if (trace.fullName(lane.name(i)) == kMeasuringCounters) spans.push_back(lane.span(i));
    }
  }
  return spans;
}

}  // namespace warpline
