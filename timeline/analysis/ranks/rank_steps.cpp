#include "timeline/analysis/ranks/rank_steps.h"

#include "timeline/analysis/ranks/rank_list.h"
#include "timeline/analysis/steps/steps.h"

namespace warpline {

RankSteps rankStepsOf(const ReportRequest& request, const Job& job) {
  constexpr std::size_t kMostSteps = 300;
  const TraceSet& traces = *request.traces;
  const StepsPtr found = findSteps(request, job);
  const Steps& steps = *found;
  RankSteps result;
  std::vector<std::size_t> inScope;
  for (std::size_t i = 0; i < steps.all.size(); ++i) {
    if (request.scope.time.contains(traces.clock(steps.trace).toShared(steps.all[i].span.start))) inScope.push_back(i);
  }
  for (std::size_t i = 0; i < inScope.size(); i += inScope.size() / kMostSteps + 1) {
    result.steps.push_back(traces.clock(steps.trace).toShared(steps.all[inScope[i]].span));
    result.numbers.push_back(inScope[i] + 1);
  }
  const Ranks& ranks = Ranks::of(traces, job);
  result.cells.assign(ranks.all().size(), std::vector<RankSteps::Cell>(result.steps.size()));
  result.titles.reserve(ranks.all().size());
  for (const Rank& rank : ranks.all()) result.titles.push_back(rank.title);
  for (const TraceId id : traces.ids()) {
    const Trace& trace = traces[id];
    for (const Lane lane : trace.storedLanes()) {
      const std::optional<std::size_t> rank = ranks.positionOf(id, trace.row(lane.row()).gpu);
      if (trace.row(lane.row()).kind != RowKind::Stream || !rank) continue;
      std::vector<RankSteps::Cell>& cells = result.cells[*rank];
      for (std::size_t step = 0; step < cells.size(); ++step) {
        job.throwIfCanceled();
        const EventSlice slice = lane.slice(lane.startingIn(traces.clock(id).toLocal(result.steps[step])));
        for (std::uint32_t i = 0; i < slice.size(); ++i) {
          Duration& sum =
              trace.traitsOf(slice[i].name()).isCommunication() ? cells[step].communication : cells[step].compute;
          if (trace.kindOf(slice[i].name()) == EventKind::Kernel) sum = addSaturating(sum, slice[i].duration());
        }
      }
    }
  }
  return result;
}

}  // namespace warpline
