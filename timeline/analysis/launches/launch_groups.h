#pragma once

#include "timeline/table/event_field.h"

namespace warpline {

/// Values after this many share one row, so that grouping by something like a start time needs little memory.
inline constexpr std::size_t kMostLaunchGroups = 100'000;

/// One row for each value that the field has among the scope's kernels, with the statistics of their durations.
/// Heaviest first. The field must be one of the request's traces.
[[nodiscard]] TablePtr launchGroupTable(const ReportRequest& request, const EventField& field, const Job& job);

}  // namespace warpline
