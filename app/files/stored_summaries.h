#pragma once

#include "timeline/base/job.h"
#include "timeline/model/trace_set.h"

namespace warpline {

// A RankSummary may lie beside a store. It is as disposable as the store, and one that is damaged or another's is
// ignored.

/// Does nothing for a trace that shows no sign of being one of several ranks.
void storeRankSummary(const std::shared_ptr<const Trace>& trace, const Job& job);
/// Gives each trace its summary, where it has one.
void loadRankSummaries(const TraceSet& traces);

}  // namespace warpline
