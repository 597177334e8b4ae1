#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "app/recorder/injected/process_memory.h"

namespace warpline::injected {

/// What the kernel says of one thread of this process. Asking does not disturb the thread.
struct ThreadStatus {
  /// It runs, or waits for a CPU. The other members are about a thread that does not.
  bool isRunning = false;
  /// It waits for a file.
  bool isReading = false;
  /// The futex that it sleeps on, or 0.
  Address futex = 0;
  Address stackPointer = 0;
  Address instruction = 0;

  friend bool operator==(const ThreadStatus&, const ThreadStatus&) = default;
};

/// One of the thread's files in /proc, or nothing if that cannot be read.
/// The file is not kept open, since the program may close any descriptor, or count on the number of its next.
[[nodiscard]] std::string readOfThread(std::uint32_t thread, const char* name);

/// There is none for a thread that has ended.
[[nodiscard]] std::optional<ThreadStatus> statusOfThread(std::uint32_t thread);

/// Also true for a thread that has ended.
[[nodiscard]] bool blocksSignal(std::uint32_t thread, int signal);

}  // namespace warpline::injected
