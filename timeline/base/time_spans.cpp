#include "timeline/base/time_spans.h"

#include <algorithm>

namespace warpline {

std::vector<TimeRange> unionOf(std::vector<TimeRange> spans) {
  std::ranges::sort(spans, {}, &TimeRange::start);
  std::vector<TimeRange> merged;
  for (const TimeRange span : spans) extendUnion(merged, span);
  return merged;
}

std::vector<TimeRange> without(std::span<const TimeRange> spans, std::span<const TimeRange> holes) {
  std::vector<TimeRange> rest;
  for (TimeRange span : spans) {
    for (auto hole = std::ranges::upper_bound(holes, span.start, {}, &TimeRange::end);
         hole != holes.end() && hole->start < span.end; ++hole) {
      if (hole->start > span.start) rest.push_back({span.start, hole->start});
      span.start = hole->end;
    }
    if (!span.empty()) rest.push_back(span);
  }
  return rest;
}

Duration overlapOf(std::span<const TimeRange> spans, TimeRange time) {
  Duration overlap;
  for (auto span = std::ranges::upper_bound(spans, time.start, {}, &TimeRange::end);
       span != spans.end() && span->start < time.end; ++span)
    overlap += span->clippedTo(time).length();
  return overlap;
}

}  // namespace warpline
