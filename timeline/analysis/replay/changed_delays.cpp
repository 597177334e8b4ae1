#include <algorithm>
#include <cmath>
#include <utility>

#include "timeline/analysis/replay/replay.h"
#include "timeline/base/text.h"
#include "timeline/names/kernel_name.h"
#include "timeline/query/range_families.h"
#include "timeline/query/range_ownership.h"

namespace warpline {
namespace {

// From recordings of a model before and after it was captured, on an H100.
constexpr Duration kHostTimeOfGraphNode = kMicrosecond;
constexpr Duration kPauseInGraph{300};
constexpr Duration kGraphNodeLatency = kMicrosecond * 5;
constexpr Duration kAsyncCopyCall = kMicrosecond * 8;
constexpr Duration kShortestCopy{1500};

Duration scaledBy(Duration time, double factor) {
  return {std::llround(std::clamp(time.real() * factor, -1e18, 1e18))};
}

bool namesWork(const Trace& trace, NameId name, std::string_view pattern) {
  const EventKind kind = trace.kindOf(name);
  if (kind == EventKind::Graph) return matchesPattern(trace.shortName(name), pattern);
  return kind == EventKind::Kernel &&
         (matchesPattern(trace.shortName(name), pattern) || trace.fullName(name) == pattern ||
          kKernelClassKeys.at(indexOf(trace.traitsOf(name).kernelClass)) == pattern ||
          shortKernelName(trace.fullName(name)) == pattern);
}

bool namesRange(const Trace& trace, NameId name, std::string_view pattern) {
  const EventKind kind = trace.kindOf(name);
  if (!isRange(kind) && kind != EventKind::Operator && kind != EventKind::PythonFrame) return false;
  return matchesPattern(trace.fullName(name), pattern) || trace.shortName(name) == pattern ||
         RangeFamilies::of(trace).title(name) == pattern;
}

class Changer {
 public:
  Changer(const TraceSet& traces, const DependencyGraph& graph, const Job& job)
      : traces_(traces), graph_(graph), job_(job) {
    delays_.ofEdge.resize(graph.edges.size());
    std::ranges::transform(graph.edges, delays_.ofEdge.begin(), &Edge::delay);
  }

  void apply(const Change& change) {
    delays_.matches.push_back(0);
    if (change.kind == ChangeKind::Kernel) scaleKernels(change);
    if (change.kind == ChangeKind::Host) scaleHost(change);
    if (change.kind == ChangeKind::Drop) dropCalls(change);
    if (change.kind == ChangeKind::Pinned) pinCopies(change);
    if (change.kind == ChangeKind::Graph) change.name == "*" ? captureRuns(change) : captureRanges(change);
  }

  [[nodiscard]] Delays take() { return std::move(delays_); }

 private:
  /// For each trace, by name.
  using NameFlags = std::vector<std::vector<bool>>;

  template <typename Test>
  [[nodiscard]] NameFlags flagNames(Test test) const {
    NameFlags flags;
    for (const TraceId id : traces_.ids()) {
      std::vector<bool>& own = flags.emplace_back(traces_[id].nameCount());
      for (std::size_t i = 0; i < own.size(); ++i) own[i] = test(id, idAt<NameId>(i));
    }
    return flags;
  }

  [[nodiscard]] bool isFlagged(const NameFlags& flags, EventRef event) const {
    return flags[indexOf(event.trace)][indexOf(traces_[event.trace].nameOf(event.event))];
  }

  template <typename Visit>
  void forEachNode(NodeKind kind, Visit visit) const {
    for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
      job_.poll(i);
      if (graph_.nodes[i].kind == kind) visit(idAt<NodeId>(i), graph_.nodes[i]);
    }
  }

  /// Calls `visit(Edge, Duration&)` for the node's edges of that kind that are still there.
  template <typename Visit>
  void forEachEdge(NodeId node, EdgeKind kind, Visit visit) {
    const IndexRange edges = graph_.edgesTo(node);
    for (std::uint32_t i = edges.first; i < edges.last; ++i) {
      if (graph_.edges[i].kind == kind && delays_.ofEdge[i] != Delays::kRemoved)
        visit(graph_.edges[i], delays_.ofEdge[i]);
    }
  }

  void limit(NodeId node, EdgeKind kind, Duration most) {
    forEachEdge(node, kind, [most](const Edge& /*edge*/, Duration& delay) { delay = std::min(delay, most); });
  }

  void removeWaits(NodeId node) {
    bool hadAny = false;
    forEachEdge(node, EdgeKind::Wait, [&hadAny](const Edge& /*edge*/, Duration& delay) {
      delay = Delays::kRemoved;
      hadAny = true;
    });
    delays_.droppedWaits += hadAny ? 1 : 0;
  }

  /// Calls `visit(start, end, start of its call)` for all work that has a call.
  template <typename Visit>
  void forEachLaunch(Visit visit) {
    NodeId start = NodeId::None;
    NodeId call = NodeId::None;
    for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
      job_.poll(i);
      const auto id = idAt<NodeId>(i);
      if (graph_[id].kind == NodeKind::CallStart) call = id;
      if (graph_[id].kind == NodeKind::WorkStart) start = id;
      if (graph_[id].kind != NodeKind::WorkEnd) continue;
      bool hasCall = true;
      forEachEdge(start, EdgeKind::Unexplained,
                  [&hasCall](const Edge& /*edge*/, Duration& /*delay*/) { hasCall = false; });
      if (hasCall) visit(start, id, call);
    }
  }

  /// Calls `visit(stretches)` for each range of that name, with the time of each thread that belongs to it.
  template <typename Visit>
  void forEachRange(std::string_view pattern, Visit visit) const {
    const NameFlags flags = flagNames([&](TraceId id, NameId name) { return namesRange(traces_[id], name, pattern); });
    std::vector<std::pair<RowRef, TimeRange>> stretches;
    for (const TraceId id : traces_.ids()) {
      const Trace& trace = traces_[id];
      for (const Lane lane : trace.storedLanes()) {
        const RowKind kind = trace.row(lane.row()).kind;
        if (kind != RowKind::Ranges && kind != RowKind::Operators && kind != RowKind::Python) continue;
        const IndexRange ranges = lane.touching(traces_.clock(id).toLocal(graph_.window.time));
        for (std::uint32_t i = ranges.first; i < ranges.last; ++i) {
          if (!flags[indexOf(id)][indexOf(lane.name(i))]) continue;
          job_.throwIfCanceled();
          stretches.clear();
          RangeOwnership::of(trace).forEachStretch(
              trace.event(lane.eventAt(i)), lane.row(), [&](RowId thread, TimeRange stretch) {
                stretches.emplace_back(RowRef{id, thread}, traces_.clock(id).toShared(stretch));
              });
          visit(stretches);
        }
      }
    }
  }

  void scaleKernels(const Change& change) {
    const NameFlags flags = flagNames([&](TraceId id, NameId name) {
      return namesWork(traces_[id], name, change.name) || (traces_[id].kindOf(name) == EventKind::Kernel &&
                                                           traces_.shortName(traces_.shared(id, name)) == change.name);
    });
    forEachNode(NodeKind::WorkEnd, [&](NodeId id, const Node& node) {
      if (!isFlagged(flags, node.event)) return;
      ++delays_.matches.back();
      forEachEdge(id, EdgeKind::Work,
                  [&](const Edge& /*edge*/, Duration& delay) { delay = scaledBy(delay, change.amount); });
    });
  }

  void scaleHost(const Change& change) {
    std::map<RowRef, std::vector<TimeRange>> covered;
    const bool takesAll = change.name == "*";
    if (!takesAll) {
      forEachRange(change.name, [&](const auto& stretches) {
        for (const auto& [thread, stretch] : stretches) covered[thread].push_back(stretch);
      });
    }
    for (auto& entry : covered) {
      std::vector<TimeRange> spans = std::exchange(entry.second, {});
      std::ranges::sort(spans, {}, &TimeRange::start);
      for (const TimeRange span : spans) extendUnion(entry.second, span);
    }
    const auto partWithin = [&](const Node& node, TimeRange work) {
      const auto thread = covered.find({node.event.trace, node.row});
      if (thread == covered.end()) return takesAll ? work.length() : Duration();
      Duration part;
      for (auto span = std::ranges::upper_bound(thread->second, work.start, {}, &TimeRange::end);
           span != thread->second.end() && span->start < work.end; ++span)
        part += span->clippedTo(work).length();
      return part;
    };
    const auto scale = [&](NodeId id, const Node& node) {
      forEachEdge(id, EdgeKind::Host, [&](const Edge& edge, Duration& delay) {
        if (edge.delay <= change.shortest || edge.delay > change.longest) return;
        const Duration part = partWithin(node, TimeRange{node.time - edge.delay, node.time}.clippedTo(change.during));
        delays_.matches.back() += part.ns > 0 ? 1 : 0;
        delay = std::max(delay + scaledBy(std::min(part, delay), change.amount - 1), Duration());
      });
    };
    forEachNode(NodeKind::CallStart, scale);
    forEachNode(NodeKind::End, scale);
  }

  void dropCalls(const Change& change) {
    const NameFlags flags = flagNames([&](TraceId id, NameId name) {
      return traces_[id].kindOf(name) == EventKind::Call && matchesPattern(traces_[id].fullName(name), change.name);
    });
    const auto isDropped = [&](EventRef call) {
      if (call.event == EventId::None || !isFlagged(flags, call)) return false;
      const TimeRange span = traces_.spanOf(call);
      return change.during.contains(span.start) && span.length() >= change.shortest && span.length() <= change.longest;
    };
    forEachNode(NodeKind::CallEnd, [&](NodeId id, const Node& node) {
      if (!isDropped(node.event)) return;
      ++delays_.matches.back();
      limit(id, EdgeKind::Call, {});
      removeWaits(id);
    });
    forEachNode(NodeKind::Join, [&](NodeId id, const Node& node) {
      if (isDropped(node.event)) removeWaits(id);
    });
    forEachLaunch([&](NodeId start, NodeId end, NodeId call) {
      if (!isDropped(graph_[call].event)) return;
      limit(start, EdgeKind::Launch, {});
      limit(start, EdgeKind::Queue, {});
      limit(end, EdgeKind::Work, {});
    });
  }

  void pinCopies(const Change& change) {
    forEachLaunch([&](NodeId start, NodeId end, NodeId call) {
      const Trace& trace = traces_[graph_[end].event.trace];
      if (trace.traitsOf(trace.nameOf(graph_[end].event.event)).route != CopyRoute::HostAndDevice) return;
      const Transfer& transfer = trace.transferOf(trace.event(graph_[end].event.event));
      if (!transfer.isPageable()) return;
      ++delays_.matches.back();
      NodeId returned = end;
      while (graph_[returned].kind != NodeKind::CallEnd || graph_[returned].event != graph_[call].event)
        returned = idAt<NodeId>(indexOf(returned) + 1);
      removeWaits(returned);
      limit(returned, EdgeKind::Call, kAsyncCopyCall);
      if (change.amount == 0) return;
      limit(start, EdgeKind::Launch, kAsyncCopyCall);
      if (transfer.bytes >= 0)
        forEachEdge(end, EdgeKind::Work, [&](const Edge& /*edge*/, Duration& delay) {
          delay = std::max(scaledBy({transfer.bytes}, 1 / change.amount), std::min(delay, kShortestCopy));
        });
    });
  }

  /// The first launch stays as it is. All up to the last one that does not wait becomes part of it.
  void capture(std::span<const CallNodes> calls, std::vector<bool>& isCaptured) {
    const auto isPlainLaunch = [](const CallNodes& call) { return call.launches && !call.blocks; };
    while (!calls.empty() && !isPlainLaunch(calls.back())) calls = calls.first(calls.size() - 1);
    while (!calls.empty() && !isPlainLaunch(calls.front())) calls = calls.subspan(1);
    if (calls.size() < 2) return;
    ++delays_.matches.back();
    for (const CallNodes& call : calls.subspan(1)) {
      isCaptured[indexOf(call.start)] = true;
      limit(call.start, EdgeKind::Host, {});
      limit(call.end, EdgeKind::Call, call.launches ? kHostTimeOfGraphNode : Duration());
      removeWaits(call.end);
    }
  }

  void tightenCaptured(const std::vector<bool>& isCaptured) {
    forEachLaunch([&](NodeId start, NodeId /*end*/, NodeId call) {
      if (!isCaptured[indexOf(call)]) return;
      limit(start, EdgeKind::Launch, kGraphNodeLatency);
      limit(start, EdgeKind::Queue, kPauseInGraph);
    });
  }

  void captureRanges(const Change& change) {
    std::vector<bool> isCaptured(graph_.nodes.size());
    std::vector<CallNodes> calls;
    forEachRange(change.name, [&](const auto& stretches) {
      calls.clear();
      for (const auto& [thread, stretch] : stretches) {
        const auto own = graph_.threads.find(thread);
        if (own == graph_.threads.end()) continue;
        const auto from = [&](Time time) {
          return std::ranges::partition_point(own->second,
                                              [&](const CallNodes& call) { return graph_[call.start].time < time; });
        };
        calls.insert(calls.end(), from(stretch.start), from(stretch.end));
      }
      std::ranges::sort(calls, {}, &CallNodes::start);
      capture(calls, isCaptured);
    });
    tightenCaptured(isCaptured);
  }

  void captureRuns(const Change& change) {
    std::vector<bool> isCaptured(graph_.nodes.size());
    for (const auto& entry : graph_.threads) {
      const std::span<const CallNodes> calls = entry.second;
      std::size_t first = 0;
      Time lastLaunch = kAllTime.start;
      for (std::size_t i = 0; i <= calls.size(); ++i) {
        job_.poll(i);
        const bool breaks =
            i == calls.size() || calls[i].blocks || !change.during.contains(graph_[calls[i].start].time);
        if (breaks || graph_[calls[i].end].time > lastLaunch + kLongestLaunchPause) {
          capture(calls.subspan(first, i - first), isCaptured);
          first = breaks ? i + 1 : i;
        }
        if (i < calls.size() && calls[i].launches) lastLaunch = graph_[calls[i].end].time;
      }
    }
    tightenCaptured(isCaptured);
  }

  const TraceSet& traces_;
  const DependencyGraph& graph_;
  const Job& job_;
  Delays delays_;
};

}  // namespace

Delays delaysAfter(const TraceSet& traces, const DependencyGraph& graph, std::span<const Change> changes,
                   const Job& job) {
  Changer changer(traces, graph, job);
  for (const Change& change : changes) changer.apply(change);
  return changer.take();
}

}  // namespace warpline
