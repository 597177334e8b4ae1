#include "timeline/query/early_starts.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <unordered_map>

#include "timeline/model/lane_merge.h"
#include "timeline/query/graph_edges.h"

namespace warpline {
namespace {

/// Calls `visit(kernel, before)` for each kernel that starts while earlier work of its stream runs. Of that work,
/// `before` ends last.
template <typename Visit>
void forEachOverlap(const Trace& trace, const Job& job, Visit visit) {
  for (std::size_t i = 0; i < trace.rows().size(); ++i) {
    if (trace.rows()[i].kind != RowKind::Stream || trace.rows()[i].lanes.size() < 2) continue;
    std::vector<LanePart> parts;
    for (const Lane lane : trace.lanesOf(idAt<RowId>(i))) parts.push_back({lane, {0, lane.size()}});
    std::optional<Event> before;
    mergeByStart(parts, [&](std::uint32_t /*part*/, const Event& work) {
      job.poll(indexOf(work.id));
      if (before && work.start < before->end() && trace.kindOf(work.name) == EventKind::Kernel) visit(work, *before);
      if (!before || work.end() > before->end()) before = work;
    });
  }
}

/// The launch of the graph that both are nodes of, or EventId::None.
EventId commonLaunchOf(const Trace& trace, const Event& a, const Event& b) {
  return trace.callOf(a.id) == trace.callOf(b.id) ? trace.callOf(a.id) : EventId::None;
}

/// The overlaps between the nodes of one launch of a graph.
struct NodeOverlaps {
  std::int64_t count = 0;
  std::int64_t endingFirst = 0;

  [[nodiscard]] bool showBranches() const { return endingFirst * 4 > count; }
};

}  // namespace

const EarlyStarts& EarlyStarts::of(const Trace& trace, const Job& job) {
  return trace.derived().single<EarlyStarts>("early starts", job, [&] { return EarlyStarts(trace, job); });
}

EarlyStarts::EarlyStarts(const Trace& trace, const Job& job) {
  const GraphEdges edges(trace);
  std::unordered_map<EventId, NodeOverlaps> launches;
  forEachOverlap(trace, job, [&](const Event& kernel, const Event& before) {
    if (const EventId launch = commonLaunchOf(trace, kernel, before); launch != EventId::None) {
      ++launches[launch].count;
      launches[launch].endingFirst += kernel.end() <= before.end() ? 1 : 0;
    }
  });
  const auto dependsOn = [&](const Event& kernel, const Event& before) {
    constexpr int kFirstWithDependentLaunch = 9;
    const EventId launch = commonLaunchOf(trace, kernel, before);
    if (launch == EventId::None) return true;
    if (edges.areRecorded()) return std::ranges::count(edges.dependenciesOf(kernel.id), edges.nodeOf(before.id)) > 0;
    const Gpu& gpu = trace.gpus()[indexOf(trace.launchOf(kernel).gpu)];
    const bool isCapable = gpu.isForeign == 0 && (gpu.major == 0 || gpu.major >= kFirstWithDependentLaunch);
    return isCapable && !launches.at(launch).showBranches();
  };
  forEachOverlap(trace, job, [&](const Event& kernel, const Event& before) {
    const Duration waiting = before.end() - kernel.start;
    if (kernel.end() <= before.end() || waiting.ns > std::numeric_limits<std::uint32_t>::max() ||
        !dependsOn(kernel, before))
      return;
    waiting_.resize(trace.launchedCount());
    waiting_[indexOf(kernel.id)] = static_cast<std::uint32_t>(waiting.ns);
    total_ = addSaturating(total_, waiting);
  });
}

bool hasEarlyStarts(const TraceSet& traces, const Job& job) {
  return std::ranges::any_of(traces.ids(), [&](TraceId id) {
    return EarlyStarts::of(traces[id], job).total() > traces[id].facts().totals.kernelTime / 100;
  });
}

}  // namespace warpline
