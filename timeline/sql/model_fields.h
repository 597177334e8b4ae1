#pragma once

#include <vector>

#include "timeline/base/job.h"
#include "timeline/table/event_field.h"

namespace warpline {

/// A kernel's `operator`, `module` and `step`. They follow from analyses, which the field catalog cannot reach, and
/// each analysis runs when its column is first read. `job` must outlive the fields. One thread at a time.
[[nodiscard]] std::vector<EventField> modelFields(const ReportRequest& request, const Job& job);

}  // namespace warpline
