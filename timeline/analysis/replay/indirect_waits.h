#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "timeline/analysis/replay/stream_graph.h"

namespace warpline {

/// Finds where a thread waited for the GPU between two of its CUDA calls: for a future that another thread fulfills
/// after its own wait, in JAX's block_until_ready, or on a lock. No trace records that, so it is inferred.
///
/// The thread must be seen asleep, in its Python frames, OS calls or context switches, and wake up soon after another
/// thread's wait or the GPU's last work has ended. Where none of those was recorded, it is enough that a thread which
/// only waits began to do so in the pause, and that most of the pause lies before the end of that wait.
class IndirectWaits {
 public:
  IndirectWaits(const Trace& trace, const ClockMap& clock, GraphDraft& draft, StreamGraph& streams);

  /// Tells it of a call that has waited for the GPU.
  void noteWait(RowId thread, NodeId start, NodeId end);

  /// Tells it of work, in the order of the calls that launch it.
  void noteLaunch(RowId thread, Time called, Time workEnd);

  struct Found {
    NodeId awaited;
    /// How long the thread waited for that.
    Duration waiting;
  };
  /// `pause` is the time between two of the thread's calls, on the shared clock.
  [[nodiscard]] std::optional<Found> find(RowId thread, TimeRange pause);

 private:
  struct Waited {
    RowId thread;
    NodeId start;
    NodeId end;
  };

  /// The stretch in which the thread slept at that instant, if it did.
  [[nodiscard]] std::optional<TimeRange> sleepAt(RowId thread, Time time) const;
  [[nodiscard]] std::optional<Found> wokenBy(NodeId node, RowId thread, TimeRange pause) const;
  [[nodiscard]] bool isSampledAsleep(RowId thread, Time time) const;
  [[nodiscard]] bool showsSleep(RowId thread) const;
  [[nodiscard]] std::optional<Found> barrierIn(RowId thread, TimeRange pause);

  const Trace& trace_;
  const ClockMap& clock_;
  GraphDraft& draft_;
  StreamGraph& streams_;
  /// By NameId: whether a thread that is in it sleeps.
  std::vector<bool> isSleep_;
  /// The last few of each process.
  std::map<RowId, std::deque<Waited>> waits_;
  /// For each launch of a process: the start of its call, and when all the work up to it ends.
  std::map<RowId, std::vector<TimeRange>> launches_;
};

}  // namespace warpline
