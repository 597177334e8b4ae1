#pragma once

#include <string>
#include <vector>

#include "timeline/analysis/operators/captured_graphs.h"
#include "timeline/analysis/operators/operator_cost.h"
#include "timeline/base/job.h"

namespace warpline {

/// An operator with one list of inputs.
struct OperatorShape {
  /// Empty for launches outside any operator.
  std::string_view name;
  std::string shapes;
  std::string types;
  OperatorCost cost;
};

/// One call of an operator, with the kernels that it has launched itself. Launches outside operators share one for each
/// module. Each replay of a graph calls the operators of its capture anew.
struct LaunchSite {
  /// EventId::None also for an operator that is known only by its name.
  EventId event = EventId::None;
  /// Positions in LaunchSites.
  std::uint32_t shape = 0;
  std::uint32_t modules = 0;
  std::int64_t kernels = 0;
  Duration kernelTime;
  /// Of its shape's, unless that is FP32 and its longest kernel says otherwise or nothing.
  std::optional<Precision> precision;
  /// An operator within it has FLOPs, which must not count twice.
  bool delegates = false;
};

/// Where in a model each kernel of one trace was launched. The first entry of each list stands for nowhere.
struct LaunchSites {
  std::vector<OperatorShape> shapes{1};
  /// The classes of the modules around a launch, outermost first. For a backward operator, those around its forward.
  std::vector<std::vector<std::string_view>> modules{1};
  std::vector<LaunchSite> sites{1};
  /// By EventId. Empty for a trace without operators and modules.
  std::vector<std::uint32_t> siteOfKernel;
  std::vector<CapturedGraph> captures;

  [[nodiscard]] const LaunchSite& of(EventId kernel) const {
    return sites[siteOfKernel.empty() ? 0 : siteOfKernel[indexOf(kernel)]];
  }
};

/// O(events) the first time; they are then kept with the trace.
[[nodiscard]] const LaunchSites& launchSitesOf(const Trace& trace, const Job& job);

/// The same, but graphs may also have been captured in another of the traces, unless that is of another rank or side.
[[nodiscard]] const LaunchSites& launchSitesOf(const TraceSet& traces, TraceId id, const Job& job);

}  // namespace warpline
