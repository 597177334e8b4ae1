#pragma once

#include <memory>
#include <optional>

#include "occupancy/gpu_limits.h"
#include "timeline/query/scope.h"

namespace warpline {

/// What an analysis is asked about. A table keeps a copy, and with it the traces.
struct ReportRequest {
  std::shared_ptr<const TraceSet> traces;
  Scope scope;
  /// The user's choice for GPUs that the file does not describe.
  std::optional<ComputeCapability> assumedGpu;
};

}  // namespace warpline
