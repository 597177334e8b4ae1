#pragma once

#include <vector>

#include "timeline/base/job.h"
#include "timeline/table/event_facts.h"

namespace warpline {

/// What an event is in its model: a kernel's operator, module, shapes and share of the peak, and the way to its forward
/// or backward operator. It may take O(events) the first time.
[[nodiscard]] std::vector<Fact> modelFactsOf(const ReportRequest& request, EventRef event, const Job& job);

}  // namespace warpline
