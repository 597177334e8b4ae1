#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/traces.h"

namespace warpline::test {

/// A CUDA program, and a simulator of CUDA's rules that shares no code with the replay. Times are nanoseconds.
struct Program {
  enum class Op : std::uint8_t {
    Host,
    Launch,
    Record,
    StreamWaitEvent,
    StreamSynchronize,
    EventSynchronize,
    DeviceSynchronize,
    /// A kernel that starts beside the one before it in its stream, and does its work once that has ended.
    DependentLaunch,
    /// One call that launches three kernels in a row, of which the last two start early.
    GraphLaunch,
    /// A cudaMemcpy from pageable memory. `length` is its bytes.
    Upload,
    /// A loop of cudaStreamQuery.
    Poll,
    /// Another thread synchronizes with the event, and this one sleeps until that has.
    WaitThroughThread,
    /// The profiler holds the thread up within the range of that name.
    ProfilerStall,
  };

  struct Statement {
    Op op = Op::Host;
    /// Of the kernel, the range around host work, or the call.
    std::string name;
    std::int64_t length = 0;
    /// 0 is the legacy stream, 1 is a blocking one, and the others do not block. 4 never gets any work. Of the
    /// streams after that, the odd ones block.
    int stream = 0;
    int event = 0;
    /// It lies in a range named "burst", with its neighbors that do.
    bool isInBurst = false;
  };

  /// Which of the operations a random program has.
  enum class Repertoire : std::uint8_t {
    /// Launches, events and synchronizations.
    Streams,
    /// The same, with bursts of launches on dozens of further streams.
    ManyStreams,
    All
  };

  /// What is wrong with a recording.
  enum class Damage : std::uint8_t { None, LostRecords, LostAndWrongRecords };

  std::vector<Statement> statements;
  /// In GB/s. If it is not 0, uploads are asynchronous and of pinned memory.
  std::int64_t pinnedRate = 0;
  /// Those uploads are still made with cudaMemcpy.
  bool keepsMemcpy = false;
  /// Each burst is launched as one graph.
  bool capturesBursts = false;

  [[nodiscard]] static Program random(std::uint64_t seed, Repertoire repertoire = Repertoire::Streams);
  /// From the start of the program until both it and its work have ended.
  [[nodiscard]] std::int64_t simulate() const;
  /// What a profiler would record of it, in a range named "run". The seed decides which records the damage hits.
  [[nodiscard]] Traces record(Damage damage = Damage::None, std::uint64_t seed = 0) const;
};

}  // namespace warpline::test
