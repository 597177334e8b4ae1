#pragma once

#include <map>
#include <vector>

#include "timeline/analysis/replay/stream_graph.h"
#include "timeline/names/call_kind.h"

namespace warpline {

/// Works out what the calls of one trace waited for, and what they made streams wait for.
class HostWaits {
 public:
  /// A call, with all that it and the calls within it have put into streams.
  struct Call {
    Event event;
    /// On the shared clock.
    TimeRange span;
    RowId process = RowId::None;
    Blocking blocking = Blocking::None;
    /// It stands for a loop of queries.
    bool polls = false;
    /// See overtakenCalls().
    bool wasOvertaken = false;
    /// What the trace has recorded of its wait.
    EventId wait = EventId::None;
    std::vector<StreamGraph::Launched> launched;
    /// Where its thread has last launched work.
    StreamGraph::Stream* usualStream = nullptr;
  };

  /// `window` is on the trace's clock.
  HostWaits(const ScopedEvents& scope, TimeRange window, GraphDraft& draft, StreamGraph& streams);

  /// Call for every call, in order. The result is what the call's return waited for, and lasts until the next one.
  [[nodiscard]] std::span<const DraftEdge> add(const Call& call);

 private:
  using Stream = StreamGraph::Stream;

  void awaitStream(const Call& call);
  void awaitEvent(const Call& call);
  void awaitDevice(const Call& call);
  void awaitOwnWork(const Call& call);
  void awaitWhatEndedLast(const Call& call);
  void holdStream(const Call& call);
  /// False, and nothing is added, if the call returned before that.
  bool await(const Call& call, NodeId work, bool isInferred);
  [[nodiscard]] NodeId lastEndDuring(const Call& call);
  /// Null if the trace does not say where the event was recorded.
  [[nodiscard]] const NodeId* recordOf(const Call& call) const;

  struct Record {
    Stream* stream = nullptr;
    /// Stays NodeId::None for one that was made before the window, or in an empty stream.
    NodeId done = NodeId::None;
  };

  TraceId id_;
  const Trace& trace_;
  GraphDraft& draft_;
  StreamGraph& streams_;
  /// The records of events that something waits for, by process and correlation id.
  std::map<std::pair<RowId, std::int64_t>, Record> records_;
  std::vector<DraftEdge> causes_;
};

}  // namespace warpline
