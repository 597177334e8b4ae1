#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>

#include "app/recorder/injected/process_memory.h"

namespace warpline::injected {

/// The registers of a thread at one instant, and the top of its stack. That is all that unwinding needs.
struct StackSnapshot {
  static constexpr std::size_t kMostBytes = std::size_t{32} << 10;

  std::chrono::steady_clock::time_point time;
  Address instruction = 0;
  Address stackPointer = 0;
  /// 0 where it is not known.
  Address framePointer = 0;
  std::size_t size = 0;
  std::array<std::byte, kMostBytes> stack;
};

/// Takes snapshots of one thread while it runs. Only the sampler's thread uses it.
class SnapshotSource {
 public:
  virtual ~SnapshotSource() = default;
  /// Gives the latest snapshot, and returns false if there has been none since the last call.
  [[nodiscard]] virtual bool take(StackSnapshot& snapshot) = 0;
  /// How long a thread that computes may go without a snapshot.
  [[nodiscard]] virtual std::chrono::nanoseconds longestPause() const = 0;
};

/// The kernel takes the snapshots, through perf_event_open. Null where that is not allowed.
[[nodiscard]] std::unique_ptr<SnapshotSource> snapshotsByPerf(std::uint32_t thread, std::chrono::nanoseconds period);

/// The thread takes the snapshots itself, in the handler of a signal that a timer of its CPU time sends. Null where
/// that could interrupt a system call, or where the program has a use for the signal.
[[nodiscard]] std::unique_ptr<SnapshotSource> snapshotsBySignal(std::uint32_t thread);

}  // namespace warpline::injected
