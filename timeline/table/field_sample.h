#pragma once

#include <vector>

#include "timeline/table/event_field.h"

namespace warpline {

struct WeightedValue {
  Value value;
  /// The kernel time that it stands for.
  Duration weight;
};

/// The values that a field has among some thousand kernels from all over the traces, one of each name among them. It is
/// quick at any size, since it reads them in runs. Unknown values are left out; others may come many times.
[[nodiscard]] std::vector<WeightedValue> sampleKernels(const ReportRequest& request, const EventField& field);

}  // namespace warpline
