#include "timeline/analysis/diagnosis/evidence.h"

namespace warpline {

void Evidence::add(TimeRange span, EventRef event) {
  if (count++ == 0 || span.length() > longest.length()) {
    longest = span;
    example = event;
  }
  time = addSaturating(time, span.length());
  constexpr std::size_t kMostInstances = 20'000;
  if (instances.size() < kMostInstances) instances.push_back({span, event});
}

}  // namespace warpline
