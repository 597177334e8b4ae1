#include "timeline/analysis/replay/launch_runs.h"

#include <optional>

#include "timeline/base/text.h"

namespace warpline {

std::vector<std::span<const CallNodes>> launchRunsOf(const TraceSet& traces, const DependencyGraph& graph,
                                                     std::span<const CallNodes> calls, OwnWork ownWork) {
  std::vector<std::span<const CallNodes>> runs;
  std::optional<std::size_t> first;
  std::size_t last = 0;
  const auto endRun = [&] {
    if (first && last > *first) runs.push_back(calls.subspan(*first, last - *first + 1));
    first.reset();
  };
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Node& start = graph[calls[i].start];
    const SharedName name = traces.nameOf(start.event);
    const bool allocates =
        traces.traitsOf(name).call == CallKind::Allocation && !contains(traces.fullName(name), "Async");
    const bool followsOwnWork = ownWork == OwnWork::EndsRun && graph.edges[start.firstEdge].isOwnWork;
    if (calls[i].blocks || calls[i].followsWait || allocates || followsOwnWork) endRun();
    if (!calls[i].launches || calls[i].blocks) continue;
    first = first.value_or(i);
    last = i;
  }
  endRun();
  return runs;
}

}  // namespace warpline
