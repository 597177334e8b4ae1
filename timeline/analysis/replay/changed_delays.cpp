#include <algorithm>
#include <cmath>

#include "timeline/analysis/replay/launch_runs.h"
#include "timeline/analysis/replay/replay.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/time_spans.h"
#include "timeline/query/host_stacks.h"
#include "timeline/query/range_ownership.h"

namespace warpline {
namespace {

// From recordings of a model before and after it was captured, on an H100.
constexpr Duration kHostTimeOfGraphNode = kMicrosecond;
constexpr Duration kPauseInGraph{300};
constexpr Duration kGraphNodeLatency = kMicrosecond * 5;
constexpr Duration kShortestCopy{1500};

Duration scaledBy(Duration time, double factor) {
  return {std::llround(std::clamp(time.real() * factor, -1e18, 1e18))};
}

/// What recording has added to a thread's time in the graph. It is known of Warpline's recorder, which measures its
/// cost in every run, and of PyTorch's profiler, for which tests/gpu/ratios.py found 1.4 to 3.2 µs an operator.
Duration profilerCostOf(const TraceSet& traces, const DependencyGraph& graph, RowRef thread) {
  constexpr Duration kCostOfOperator{1500};
  const Trace& trace = traces[thread.trace];
  Duration cost = trace.facts().launchCost * std::ranges::count(graph.threads.at(thread), true, &CallNodes::launches);
  for (const RowId row : trace.children(thread.row)) {
    if (trace.row(row).kind != RowKind::Operators) continue;
    for (const Lane lane : trace.lanesOf(row))
      cost += kCostOfOperator * lane.startingIn(traces.clock(thread.trace).toLocal(graph.span())).size();
  }
  return cost;
}

class Changer {
 public:
  Changer(const TraceSet& traces, const DependencyGraph& graph, const Job& job)
      : traces_(traces), graph_(graph), job_(job) {
    delays_.ofEdge.resize(graph.edges.size());
    std::ranges::transform(graph.edges, delays_.ofEdge.begin(), &Edge::delay);
    for (const auto& [edge, stall] : graph.profilerStalls) delays_.ofEdge[edge] = delays_.ofEdge[edge] - stall.length();
  }

  void apply(const Change& change) {
    delays_.matches.push_back(0);
    during_ = change.during;
    work_ = change.work;
    isNamed_.assign(traces_.nameCount(), false);
    for (const SharedName name : change.names) isNamed_[indexOf(name)] = true;
    switch (change.kind) {
      case ChangeKind::Kernel:
        return scaleKernels(change);
      case ChangeKind::Host:
        return scaleHost(change);
      case ChangeKind::Drop:
        return change.work.empty() ? dropCalls(change) : dropWork();
      case ChangeKind::Pinned:
        return pinCopies(change);
      case ChangeKind::Graph:
        return change.names.empty() ? captureRuns() : captureRanges();
      case ChangeKind::Streams:
        return freeStreams();
      case ChangeKind::Profiler:
        return removeProfiler();
    }
  }

  [[nodiscard]] Delays take() {
    for (const auto& [edge, stall] : graph_.profilerStalls) delays_.ofEdge[edge] += stall.length();
    return std::move(delays_);
  }

 private:
  [[nodiscard]] bool isNamed(EventRef event) const {
    return isNamed_[indexOf(traces_.nameOf(event))] || std::ranges::binary_search(work_, event);
  }

  /// Whether the change applies at that instant, which may be the end of one of its stretches.
  [[nodiscard]] bool isDuring(Time time) const {
    return overlapOf(during_, {time - Duration{1}, time + Duration{1}}).ns > 0;
  }

  template <typename Visit>
  void forEachNode(NodeKind kind, Visit visit) const {
    for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
      job_.poll(i);
      if (graph_.nodes[i].kind == kind && isDuring(graph_.nodes[i].time)) visit(idAt<NodeId>(i), graph_.nodes[i]);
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
      if (graph_[id].kind != NodeKind::WorkEnd || !isDuring(graph_[id].time)) continue;
      bool hasCall = true;
      forEachEdge(start, EdgeKind::Unexplained,
                  [&hasCall](const Edge& /*edge*/, Duration& /*delay*/) { hasCall = false; });
      if (hasCall) visit(start, id, call);
    }
  }

  /// Calls `visit(stretches)` for each of the change's ranges, with the time of each thread that belongs to it.
  template <typename Visit>
  void forEachRange(Visit visit) const {
    std::vector<std::pair<RowRef, TimeRange>> stretches;
    for (const TraceId id : traces_.ids()) {
      const Trace& trace = traces_[id];
      for (const Lane lane : trace.storedLanes()) {
        const RowKind kind = trace.row(lane.row()).kind;
        if (kind != RowKind::Ranges && kind != RowKind::Operators && kind != RowKind::Python &&
            kind != RowKind::Samples)
          continue;
        const IndexRange ranges = lane.touching(traces_.clock(id).toLocal(graph_.window.time));
        for (std::uint32_t i = ranges.first; i < ranges.last; ++i) {
          if (!isNamed_[indexOf(traces_.shared(id, lane.name(i)))]) continue;
          job_.throwIfCanceled();
          stretches.clear();
          const auto add = [&](RowId thread, TimeRange stretch) {
            stretches.emplace_back(RowRef{id, thread}, traces_.clock(id).toShared(stretch));
          };
          if (kind == RowKind::Samples) {
            add(trace.row(lane.row()).parent, lane.span(i));
          } else {
            RangeOwnership::of(trace).forEachStretch(trace.event(lane.eventAt(i)), lane.row(), add);
          }
          visit(stretches);
        }
      }
    }
  }

  void scaleKernels(const Change& change) {
    forEachNode(NodeKind::WorkEnd, [&](NodeId id, const Node& node) {
      if (!isNamed(node.event)) return;
      ++delays_.matches.back();
      forEachEdge(id, EdgeKind::Work,
                  [&](const Edge& /*edge*/, Duration& delay) { delay = scaledBy(delay, change.amount); });
    });
  }

  [[nodiscard]] std::vector<TimeRange> stretchesOfOwnFrames(RowRef thread) const {
    const ClockMap& clock = traces_.clock(thread.trace);
    std::vector<TimeRange> stretches;
    HostStacks(traces_[thread.trace], job_)
        .forEach(thread.row, clock.toLocal(graph_.span()), [&](const HostStack& stack, TimeRange span) {
          if (stack.isWorkOfOwnFrame() && isNamed({thread.trace, stack.ownEvent}))
            stretches.push_back(clock.toShared(span));
        });
    return stretches;
  }

  void scaleHost(const Change& change) {
    std::map<RowRef, std::vector<TimeRange>> covered;
    if (change.isOfOwnFrames) {
      for (const auto& [thread, calls] : graph_.threads) covered[thread] = stretchesOfOwnFrames(thread);
    } else if (!change.names.empty()) {
      forEachRange([&](const auto& stretches) {
        for (const auto& [thread, stretch] : stretches) covered[thread].push_back(stretch);
      });
    }
    for (auto& entry : covered) entry.second = unionOf(std::move(entry.second));
    const auto scale = [&](NodeId id, const Node& node) {
      forEachEdge(
          id, node.kind == NodeKind::CallEnd ? EdgeKind::Call : EdgeKind::Host, [&](const Edge& edge, Duration& delay) {
            if (change.isOfOwnWork && !edge.isOwnWork) return;
            const std::array whole{TimeRange{node.time - edge.delay, node.time}};
            Duration part;
            for (const TimeRange work : without(whole, graph_.stallsOf(edge))) {
              part += std::min(overlapOf(during_, work), change.names.empty()
                                                             ? work.length()
                                                             : overlapOf(covered[{node.event.trace, node.row}], work));
            }
            if (part.ns <= 0) return;
            ++delays_.matches.back();
            delay = std::max(delay + scaledBy(std::min(part, delay), change.amount - 1), Duration());
          });
    };
    forEachNode(NodeKind::CallStart, scale);
    forEachNode(NodeKind::End, scale);
    if (change.isOfOwnWork) forEachNode(NodeKind::CallEnd, scale);
  }

  void dropCalls(const Change& change) {
    const auto isDropped = [&](EventRef call) {
      return call.event != EventId::None && isNamed(call) && traces_.event(call).duration <= change.longest;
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

  /// The calls that prepare a launch, the host's time between them, and the wait for another thread's request go with
  /// it.
  void dropLaunch(std::span<const CallNodes> calls) {
    for (const CallNodes& call : calls) {
      forEachEdge(call.start, EdgeKind::Host, [](const Edge& edge, Duration& delay) {
        if (!edge.isOwnWork || edge.isInferred) delay = {};
      });
      limit(call.end, EdgeKind::Call, {});
      removeWaits(call.end);
    }
  }

  void dropWork() {
    std::vector<bool> isDropped(graph_.nodes.size());
    forEachNode(NodeKind::WorkEnd, [&](NodeId end, const Node& node) {
      if (!isNamed(node.event)) return;
      ++delays_.matches.back();
      limit(end, EdgeKind::Work, {});
    });
    forEachLaunch([&](NodeId start, NodeId end, NodeId call) {
      if (!isNamed(graph_[end].event)) return;
      limit(start, EdgeKind::Queue, {});
      if (traces_.traitsOf(traces_.nameOf(graph_[call].event)).call == CallKind::GraphLaunch) return;
      limit(start, EdgeKind::Launch, {});
      isDropped[indexOf(call)] = true;
    });
    for (const auto& [thread, calls] : graph_.threads) {
      std::size_t first = 0;
      for (std::size_t i = 0; i < calls.size(); ++i) {
        if (isDropped[indexOf(calls[i].start)]) dropLaunch(std::span(calls).subspan(first, i + 1 - first));
        if (calls[i].launches || calls[i].blocks) first = i + 1;
      }
    }
  }

  void freeStreams() {
    const auto kindOf = [&](const Node& node) {
      const bool isWork = node.kind == NodeKind::WorkStart || node.kind == NodeKind::WorkEnd;
      return isWork ? traces_[node.event.trace].row(node.row).streamKind : StreamKind::Unknown;
    };
    forEachNode(NodeKind::WorkStart, [&](NodeId id, const Node& node) {
      const StreamKind own = kindOf(node);
      if (own != StreamKind::Legacy && own != StreamKind::Blocking) return;
      const StreamKind other = own == StreamKind::Legacy ? StreamKind::Blocking : StreamKind::Legacy;
      forEachEdge(id, EdgeKind::Queue, [&](const Edge& edge, Duration& delay) {
        if (kindOf(graph_[edge.from]) != other) return;
        ++delays_.matches.back();
        delay = Delays::kRemoved;
      });
    });
  }

  /// The cost is spread evenly over a thread's time for launching, and is never taken for more than half of that.
  void removeProfiler() {
    for (const auto& [thread, calls] : graph_.threads) {
      const Duration cost = profilerCostOf(traces_, graph_, thread);
      if (cost.ns == 0) continue;
      std::vector<Duration*> parts;
      Duration total;
      const auto add = [&](const Edge& edge, Duration& delay) {
        if (edge.isOwnWork || delay > kLongestLaunchPause) return;
        parts.push_back(&delay);
        total += delay;
      };
      for (const CallNodes& call : calls) {
        forEachEdge(call.start, EdgeKind::Host, add);
        if (call.launches) forEachEdge(call.end, EdgeKind::Call, add);
      }
      const double factor = std::max(1 - percentOf(cost, total) / 100, 0.5);
      for (Duration* delay : parts) *delay = scaledBy(*delay, factor);
    }
  }

  void pinCopies(const Change& change) {
    const auto pinnedAt = [&](NodeId end) -> const Transfer* {
      const Trace& trace = traces_[graph_[end].event.trace];
      if (trace.traitsOf(trace.nameOf(graph_[end].event.event)).route != CopyRoute::HostAndDevice) return nullptr;
      const Transfer& transfer = trace.transferOf(trace.event(graph_[end].event.event));
      const bool isLeft = !transfer.isPageable() || transfer.bytes < change.leastBytes ||
                          (change.amount == 0 && transfer.bytes >= kLargeCopyBytes);
      return isLeft ? nullptr : &transfer;
    };
    forEachNode(NodeKind::WorkEnd, [&](NodeId end, const Node& /*node*/) {
      const Transfer* transfer = pinnedAt(end);
      if (transfer == nullptr) return;
      ++delays_.matches.back();
      if (change.amount == 0 || transfer->bytes < 0) return;
      forEachEdge(end, EdgeKind::Work, [&](const Edge& /*edge*/, Duration& delay) {
        delay = std::max(scaledBy({transfer->bytes}, 1 / change.amount), std::min(delay, kShortestCopy));
      });
    });
    forEachLaunch([&](NodeId start, NodeId end, NodeId call) {
      if (pinnedAt(end) == nullptr) return;
      NodeId returned = end;
      while (graph_[returned].kind != NodeKind::CallEnd || graph_[returned].event != graph_[call].event)
        returned = idAt<NodeId>(indexOf(returned) + 1);
      const bool stillBlocks =
          change.keepsCalls && blockingOf(traces_.fullName(traces_.nameOf(graph_[call].event))) == Blocking::Copy;
      if (stillBlocks) {
        // A pageable upload returns before its end, or a download long after it, but a pinned copy right at its end.
        forEachEdge(returned, EdgeKind::Wait,
                    [](const Edge& /*edge*/, Duration& delay) { delay = std::clamp(delay, Duration(), kPlainCall); });
      } else {
        removeWaits(returned);
      }
      limit(returned, EdgeKind::Call, kPlainCall);
      if (change.amount > 0) limit(start, EdgeKind::Launch, kPlainCall);
    });
  }

  [[nodiscard]] std::span<const CallNodes> callsDuring(std::span<const CallNodes> calls, TimeRange stretch) const {
    const auto from = [&](Time time) {
      return std::ranges::partition_point(calls, [&](const CallNodes& call) { return graph_[call.start].time < time; });
    };
    return {from(stretch.start), from(std::max(stretch.start, stretch.end))};
  }

  /// Makes one graph of each run of launches among the calls. A run's first launch stands for that of the graph.
  void capture(std::span<const CallNodes> calls, OwnWork ownWork, std::vector<bool>& isCaptured) {
    const std::vector<std::span<const CallNodes>> runs = launchRunsOf(traces_, graph_, calls, ownWork);
    if (ownWork == OwnWork::IsCaptured && runs.size() > 1) ++delays_.cutRanges;
    for (const std::span<const CallNodes> run : runs) {
      job_.throwIfCanceled();
      if (!isDuring(graph_[run.front().start].time)) continue;
      ++delays_.matches.back();
      for (const CallNodes& call : run.subspan(1)) {
        isCaptured[indexOf(call.start)] = true;
        limit(call.start, EdgeKind::Host, {});
        limit(call.end, EdgeKind::Call, call.launches ? kHostTimeOfGraphNode : Duration());
      }
    }
  }

  void tightenCaptured(const std::vector<bool>& isCaptured) {
    forEachLaunch([&](NodeId start, NodeId /*end*/, NodeId call) {
      if (!isCaptured[indexOf(call)]) return;
      limit(start, EdgeKind::Launch, kGraphNodeLatency);
      limit(start, EdgeKind::Queue, kPauseInGraph);
    });
  }

  void captureRanges() {
    std::vector<bool> isCaptured(graph_.nodes.size());
    std::vector<CallNodes> calls;
    forEachRange([&](const auto& stretches) {
      calls.clear();
      for (const auto& [thread, stretch] : stretches) {
        const auto own = graph_.threads.find(thread);
        if (own != graph_.threads.end())
          std::ranges::copy(callsDuring(own->second, stretch), std::back_inserter(calls));
      }
      std::ranges::sort(calls, {}, &CallNodes::start);
      capture(calls, OwnWork::IsCaptured, isCaptured);
    });
    tightenCaptured(isCaptured);
  }

  void captureRuns() {
    std::vector<bool> isCaptured(graph_.nodes.size());
    for (const auto& [thread, calls] : graph_.threads) {
      for (const TimeRange stretch : during_) capture(callsDuring(calls, stretch), OwnWork::EndsRun, isCaptured);
    }
    tightenCaptured(isCaptured);
  }

  const TraceSet& traces_;
  const DependencyGraph& graph_;
  const Job& job_;
  Delays delays_;
  /// Of the change that is being applied: its stretches, its work, and for each SharedName whether it has that name.
  std::span<const TimeRange> during_;
  std::span<const EventRef> work_;
  std::vector<bool> isNamed_;
};

}  // namespace

Delays delaysAfter(const TraceSet& traces, const DependencyGraph& graph, std::span<const Change> changes,
                   const Job& job) {
  Changer changer(traces, graph, job);
  for (const Change& change : changes) changer.apply(change);
  return changer.take();
}

}  // namespace warpline
