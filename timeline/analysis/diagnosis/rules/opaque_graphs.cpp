#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes opaqueGraphs(const RuleInput& in) {
  Evidence graphs;
  for (const GpuProfile& gpu : in.gpus) {
    if (gpu.graphs.total <= graphs.time) continue;
    graphs = {.count = gpu.graphs.count, .time = gpu.graphs.total, .example = {gpu.gpu.trace, gpu.graphs.example}};
  }
  return {{.action = "Record the kernels of the graphs",
           .message = fmt::format("The kernels of {}, which took {}, are not in the trace.",
                                  formatCount(graphs.count, "graph launch"), formatDuration(graphs.time)),
           .evidence = graphs,
           .upperBound = Duration()}};
}

}  // namespace

Rule opaqueGraphsRule() {
  return {.code = "opaque_graphs",
          .bound = Bound::Unknown,
          .cites = "Graph launches recorded without their kernels. It saves nothing, and comes last",
          .findFixes = opaqueGraphs,
          .advice = {"To see them, use warpline record without --graphs whole, or nsys --cuda-graph-trace=node."},
          .hasPlace = false};
}

}  // namespace warpline
