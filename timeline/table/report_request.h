#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "occupancy/gpu_limits.h"
#include "timeline/query/scope.h"

namespace warpline {

/// What an analysis is asked about. A table keeps a copy, and with it the traces.
struct ReportRequest {
  std::shared_ptr<const TraceSet> traces;
  Scope scope;
  /// The user's choice for GPUs that the file does not describe.
  std::optional<ComputeCapability> assumedGpu;
  /// The values of the report's own options, by ReportOption::name.
  std::map<std::string, std::string, std::less<>> options;

  /// Empty where none was given.
  [[nodiscard]] std::string_view option(std::string_view name) const {
    const auto found = options.find(name);
    return found == options.end() ? std::string_view() : found->second;
  }
};

}  // namespace warpline
