#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/support/traces.h"

namespace warpline::test {

/// A CUDA program of one thread, and a simulator of CUDA's rules that shares no code with the replay. Times are
/// nanoseconds.
struct Program {
  enum class Op : std::uint8_t {
    Host,
    Launch,
    Record,
    StreamWaitEvent,
    StreamSynchronize,
    EventSynchronize,
    DeviceSynchronize
  };

  struct Statement {
    Op op = Op::Host;
    /// Of the kernel, the range around host work, or the call.
    std::string name;
    std::int64_t length = 0;
    /// 0 is the legacy stream, 1 is a blocking one, and the others do not block.
    int stream = 0;
    int event = 0;
  };

  std::vector<Statement> statements;

  [[nodiscard]] static Program random(std::uint64_t seed);
  /// From the start of the program until both it and its work have ended.
  [[nodiscard]] std::int64_t simulate() const;
  /// What a profiler would record of it, in a range named "run". With a seed, records are lost and times are wrong.
  [[nodiscard]] Traces record(std::optional<std::uint64_t> damage = std::nullopt) const;
};

}  // namespace warpline::test
