#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "timeline/analysis/replay/collective_joins.h"
#include "timeline/analysis/replay/graph_draft.h"
#include "timeline/query/early_starts.h"
#include "timeline/query/graph_edges.h"

namespace warpline {

/// The GPUs' side of one trace's graph: what each stream has been given, in the order of the calls.
class StreamGraph {
 public:
  struct Stream {
    RowId id = RowId::None;
    const Row* row = nullptr;
    /// All that has been put into it so far is done.
    NodeId tail = NodeId::None;
    NodeId lastStart = NodeId::None;
    /// The last of its work that the scope takes.
    NodeId lastInScope = NodeId::None;
    std::vector<NodeId> ends;
    /// Work without a call in the graph, by start. It is added when its time has come.
    std::list<Event> unlaunched;
    /// Among all streams, in the order in which they were found.
    std::size_t position = 0;
  };

  /// Work that a call launches, once it is in the graph.
  struct Launched {
    Event work;
    Stream* stream;
    NodeId start;
    NodeId end;
  };

  /// `window` is on the trace's clock.
  StreamGraph(const TraceSet& traces, const ScopedEvents& scope, TimeRange window, GraphDraft& draft,
              CollectiveJoins& collectives, const Job& job);

  [[nodiscard]] Stream& streamOf(EventId work);
  /// The stream of that number near the row of a wait. It may have no work of its own, and no row in the trace.
  [[nodiscard]] Stream& find(RowId waits, std::int64_t number);
  /// The ends that anything which is put into the stream now waits for: its own tail, and those of the blocking streams
  /// if it is the legacy stream, or the other way round.
  /// `now` is the start of the call that asks, here and below.
  [[nodiscard]] std::vector<NodeId> tailsBefore(const Stream& stream, Time now);
  /// The ends of all that the process has put into the streams of a GPU, or of all GPUs for GpuId::None.
  [[nodiscard]] std::vector<NodeId> tailsOn(RowId process, GpuId gpu, Time now);
  /// Records an event in the stream, and returns when that is complete.
  NodeId recordEvent(Stream& stream, Time now);

  Launched launch(const Event& work, DraftEdge call);
  /// The nodes of a graph, by start. It is one item in the stream of the first.
  Launched launchGraph(std::span<const Event> nodes, DraftEdge call);
  /// Later work of `stream` waits for `recorded`.
  void waitFor(Stream& stream, NodeId recorded, EventRef call);
  /// Adds the work without a call that has begun by then, on the shared clock.
  void catchUp(Stream& stream, Time time);
  void catchUp(RowId process, Time time);
  /// The work of the process that ended last within `time`, on the shared clock; or NodeId::None.
  [[nodiscard]] NodeId lastEndIn(RowId process, TimeRange time, const Stream* except = nullptr);
  /// Adds the rest, and returns the ends of the scope's work.
  [[nodiscard]] std::vector<NodeId> finish();
  /// Work that was launched before the window and reaches into it, or null.
  [[nodiscard]] const Launched* launchedEarlier(EventId work) const;

 private:
  /// The tails of a group of streams that something waits for as a whole. Those that have long been done are joined
  /// into one node, so that a wait costs edges only for the streams that were used lately.
  struct Tails {
    NodeId joined = NodeId::None;
    /// By their positions.
    std::map<std::size_t, const Stream*> recent;
  };

  struct Process {
    std::multimap<std::int64_t, Stream*> byNumber;
    std::map<GpuId, Tails> gpus;
    /// The ends of all work, by time.
    std::multimap<Time, std::pair<NodeId, const Stream*>> ends;
    /// The stream of each piece of work without a call, by its start on the shared clock.
    std::deque<std::pair<Time, Stream*>> unlaunched;
  };

  void setTail(Stream& stream, NodeId tail);
  void listTails(Tails& tails, Time now, std::vector<NodeId>& list);
  /// Adds the tails of the blocking streams for the legacy stream, and the other way round.
  void listImplicitWaits(const Stream& stream, Time now, std::vector<NodeId>& list);
  /// `recorded` are the ends of the nodes that it is known to wait for.
  Launched add(const Event& work, Stream& stream, DraftEdge call, bool isGraphNode,
               std::span<const NodeId> recorded = {});
  void addPredecessors(const Stream& stream, Time start, bool isGraphNode, bool startsEarly);
  Stream& addStream(RowId id, const Row& row);
  void findUnlaunched(TimeRange window, const Job& job);
  [[nodiscard]] Duration measurePause(TimeRange window) const;

  const ScopedEvents& scope_;
  const Trace& trace_;
  const ClockMap& clock_;
  GraphDraft& draft_;
  CollectiveJoins& collectives_;
  std::deque<Stream> streams_;
  std::map<RowId, Stream*> byRow_;
  /// Stand-ins for the rows of streams that only waits name.
  std::deque<Row> extraRows_;
  std::map<RowId, Process> processes_;
  /// The legacy streams of each context, and its blocking ones.
  std::map<std::pair<RowId, StreamKind>, Tails> blocking_;
  IndexRange lastLane_;
  Stream* lastStream_ = nullptr;
  /// What the GPU typically takes between two queued kernels.
  Duration pause_;
  std::vector<DraftEdge> causes_;
  std::vector<NodeId> implicitWaits_;
  GraphEdges graphEdges_;
  const EarlyStarts& earlyStarts_;
  std::map<EventId, Launched> launchedEarlier_;
};

}  // namespace warpline
