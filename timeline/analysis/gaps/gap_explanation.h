#pragma once

#include <string>

#include "timeline/analysis/gaps/gap_explainer.h"
#include "timeline/table/event_facts.h"

namespace warpline {

/// One gap, ready to read.
struct GapExplanation {
  RowRef gpu;
  /// On the shared clock.
  TimeRange span;
  IdleSplit split;
  std::string sentence;
  /// Links to the evidence, the longest first, and to the kernel that was waited for.
  std::vector<Fact> facts;
};

/// The longest gap that reaches into `window`, which is on the shared clock.
[[nodiscard]] std::optional<GapExplanation> explainGap(const TraceSet& traces, RowRef gpu, TimeRange window,
                                                       const Job& job);

/// What a piece is attributed to, in a few words that are the same for all that are alike: "cudaMalloc", "an event of
/// stream 14".
[[nodiscard]] std::string subjectOf(const Trace& trace, IdleCause cause, EventId evidence);

}  // namespace warpline
