#include "timeline/analysis/operators/captured_graphs.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "timeline/base/text.h"
#include "timeline/query/operator_names.h"

namespace warpline {
namespace {

enum class CaptureRole : std::uint8_t { None, Start, End, Kernel, Branch };

CaptureRole captureRoleOf(std::string_view call) {
  if (contains(call, "BeginCapture")) return CaptureRole::Start;
  if (contains(call, "EndCapture")) return CaptureRole::End;
  if (contains(call, "StreamWaitEvent")) return CaptureRole::Branch;
  return contains(call, "Launch") && contains(call, "Kernel") ? CaptureRole::Kernel : CaptureRole::None;
}

/// `calls` are those of all threads of the process, because PyTorch captures a backward pass on a thread of its own.
void addCaptures(RowId process, std::vector<Event>& calls, const std::vector<CaptureRole>& roles,
                 std::vector<CapturedGraph>& graphs) {
  std::ranges::stable_sort(calls, {}, &Event::start);
  CapturedGraph graph;
  int open = 0;
  bool overlaps = false;
  for (const Event& call : calls) {
    const CaptureRole role = roles[indexOf(call.name)];
    if (role == CaptureRole::Start) {
      overlaps = open > 0;
      ++open;
      graph = {.process = process};
    } else if (open == 0) {
      continue;
    } else if (role == CaptureRole::Kernel) {
      graph.calls.push_back(call.id);
    } else if (role == CaptureRole::Branch) {
      graph.hasBranches = true;
    } else {
      --open;
      graph.end = call.end();
      if (!overlaps && !graph.calls.empty()) graphs.push_back(graph);
    }
  }
}

/// The driver runs some of a graph's copies and fills as kernels, which no launch call has made.
bool standsForTransfer(std::string_view kernel) {
  return kernel.size() > 6 && (kernel.starts_with("memcpy") || kernel.starts_with("memset")) && kernel[6] >= '0' &&
         kernel[6] <= '9';
}

bool putInOrder(const Trace& trace, std::optional<AttributeKeyId> nodeKey, GraphReplay& replay) {
  std::vector<std::pair<std::int64_t, EventId>> nodes;
  nodes.reserve(replay.kernels.size());
  for (const EventId kernel : replay.kernels) {
    const AttributeId node = nodeKey ? trace.attributes().find(kernel, *nodeKey) : AttributeId::None;
    nodes.emplace_back(node == AttributeId::None ? 0 : trace.attributes()[node].integer, kernel);
  }
  std::ranges::sort(nodes);
  const auto haveOneId = [](const auto& a, const auto& b) { return a.first == b.first; };
  replay.isInNodeOrder = std::ranges::adjacent_find(nodes, haveOneId) == nodes.end();
  if (replay.isInNodeOrder) {
    std::ranges::transform(nodes, replay.kernels.begin(), &std::pair<std::int64_t, EventId>::second);
    return true;
  }
  std::ranges::stable_sort(replay.kernels, {}, [&](EventId kernel) { return trace.event(kernel).start; });
  const RowId stream = trace.rowOf(replay.kernels.front());
  return std::ranges::all_of(replay.kernels, [&](EventId kernel) { return trace.rowOf(kernel) == stream; });
}

}  // namespace

std::vector<CapturedGraph> findCapturedGraphs(const Trace& trace, const Job& job) {
  std::vector<CaptureRole> roles(trace.nameCount());
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (trace.kindOf(idAt<NameId>(i)) == EventKind::Call) roles[i] = captureRoleOf(trace.fullName(idAt<NameId>(i)));
  }
  if (std::ranges::count(roles, CaptureRole::Start) == 0) return {};
  std::map<RowId, std::vector<Event>> processes;
  for (std::size_t i = 0; i < trace.rows().size(); ++i) {
    const Row& row = trace.rows()[i];
    if (row.kind != RowKind::Calls || row.lanes.empty()) continue;
    // Deeper lanes hold the driver's calls within the runtime's.
    const Lane outermost = trace.lanesOf(idAt<RowId>(i))[0];
    for (std::uint32_t at = 0; at < outermost.size(); ++at) {
      job.poll(at);
      const auto id = idAt<EventId>(outermost.offset() + at);
      const CaptureRole role = roles[indexOf(trace.nameOf(id))];
      if (role != CaptureRole::None && (role != CaptureRole::Kernel || trace.launchedBy(id).empty()))
        processes[row.process].push_back(trace.event(id));
    }
  }
  std::vector<CapturedGraph> graphs;
  for (auto& [process, calls] : processes) addCaptures(process, calls, roles, graphs);
  return graphs;
}

std::vector<GraphReplay> findGraphReplays(const Trace& trace, const Job& job) {
  std::vector<GraphReplay> replays;
  for (const EventId id : trace.launchedByCall().all()) {
    job.poll(indexOf(id));
    const EventId call = trace.callOf(id);
    if (trace.kindOf(id) != EventKind::Kernel || trace.traitsOf(trace.nameOf(call)).call != CallKind::GraphLaunch ||
        standsForTransfer(trace.fullName(trace.nameOf(id))))
      continue;
    if (replays.empty() || replays.back().call != call) replays.push_back({.call = call});
    replays.back().kernels.push_back(id);
  }
  const std::optional<AttributeKeyId> nodeKey = keyNamed(trace, "graph node id");
  for (GraphReplay& replay : replays) {
    job.throwIfCanceled();
    if (!putInOrder(trace, nodeKey, replay)) replay.kernels.clear();
  }
  std::erase_if(replays, [](const GraphReplay& replay) { return replay.kernels.empty(); });
  return replays;
}

}  // namespace warpline
