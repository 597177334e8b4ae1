#include "timeline/analysis/steps/graph_steps.h"

#include <map>
#include <tuple>

#include "timeline/query/seeker.h"

namespace warpline {
namespace {

/// Few files say which graph a kernel is of, so a graph is known by its GPU, its number of nodes and their names.
using GraphKey = std::tuple<GpuId, std::size_t, std::uint64_t>;

struct GraphLaunches {
  std::vector<Step> steps;
  Duration time;
  RowId stream = RowId::None;
};

void addLaunch(const Trace& trace, std::span<const EventId> launched, std::map<GraphKey, GraphLaunches>& graphs) {
  Step step{.span = kNoTime};
  std::uint64_t names = 0;
  Duration time;
  for (const EventId id : launched) {
    const Event work = trace.event(id);
    step.span = step.span.joinedWith(work.span());
    names += std::uint64_t{indexOf(work.name)} * indexOf(work.name);
    time += work.duration;
    if (trace.kindOf(work.name) == EventKind::Graph) step.graph = id;
  }
  const RowId stream = trace.rowOf(launched.front());
  step.gpu = trace.row(stream).gpu;
  GraphLaunches& graph = graphs[{step.gpu, launched.size(), names}];
  graph.steps.push_back(step);
  graph.time = addSaturating(graph.time, time);
  graph.stream = stream;
}

std::map<GraphKey, GraphLaunches> graphsOf(const Trace& trace, const Job& job) {
  std::vector<bool> isGraph(trace.nameCount());
  for (std::size_t i = 0; i < isGraph.size(); ++i) {
    const auto name = idAt<NameId>(i);
    isGraph[i] = trace.kindOf(name) == EventKind::Graph || trace.traitsOf(name).call == CallKind::GraphLaunch;
  }
  std::map<GraphKey, GraphLaunches> graphs;
  if (std::find(isGraph.begin(), isGraph.end(), true) == isGraph.end()) return graphs;
  Seeker seeker(trace);
  for (const Lane lane : trace.storedLanes()) {
    const RowKind kind = trace.row(lane.row()).kind;
    if (kind != RowKind::Calls && kind != RowKind::Stream) continue;
    const EventSlice events = lane.all();
    for (std::uint32_t i = 0; i < events.size(); ++i) {
      job.poll(i);
      if (!isGraph[indexOf(events[i].name())]) continue;
      const EventId id = lane.eventAt(i);
      if (kind == RowKind::Stream && trace.callOf(id) != EventId::None) continue;
      const std::span<const EventId> launched =
          kind == RowKind::Stream ? std::span(&id, 1) : seeker.launchedBy({indexOf(id), indexOf(id) + 1});
      if (!launched.empty()) addLaunch(trace, launched, graphs);
    }
  }
  return graphs;
}

}  // namespace

GraphSteps stepsOfGraphs(const Trace& trace, const Job& job) {
  constexpr std::size_t kFewestLaunches = 3;
  std::map<GraphKey, GraphLaunches> graphs = graphsOf(trace, job);
  if (graphs.empty()) return {};
  GraphLaunches& main =
      std::ranges::max_element(graphs, {}, [](const auto& entry) { return entry.second.time; })->second;
  const GpuId gpu = main.steps.front().gpu;
  GraphSteps found;
  Duration all = trace.row(trace.gpus()[indexOf(gpu)].row).kernelTime;
  for (const auto& [key, graph] : graphs) {
    if (std::get<GpuId>(key) != gpu) continue;
    if (graph.steps.front().graph != EventId::None) all = addSaturating(all, graph.time);
    if (&graph != &main) found.otherLaunches = std::max(found.otherLaunches, graph.steps.size());
  }
  if (main.steps.size() < kFewestLaunches || main.time < all / 2) return found;
  std::ranges::sort(main.steps, {}, [](const Step& step) { return step.span.start; });
  for (std::size_t i = 1; i < main.steps.size(); ++i) main.steps[i - 1].span.end = main.steps[i].span.start;
  found.steps = {.source = StepSource::GraphLaunches, .row = main.stream, .all = std::move(main.steps)};
  return found;
}

}  // namespace warpline
