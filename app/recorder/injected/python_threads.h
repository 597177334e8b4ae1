#pragma once

#include <cstdint>
#include <vector>

#include "app/recorder/injected/process_memory.h"
#include "app/recorder/injected/python_layout.h"

namespace warpline::injected {

/// Looks at the threads of the main interpreter from outside, while they run.
class PythonThreads {
 public:
  struct Thread {
    /// The system's id.
    std::uint32_t id = 0;
    Address state = 0;
    bool holdsGil = false;
    bool collectsGarbage = false;
  };

  explicit PythonThreads(const PythonLayout& layout);

  /// There are none before Python has started, and after it has been finalized.
  [[nodiscard]] std::vector<Thread> list(CopiedMemory& memory) const;
  /// Whether a thread that sleeps on that futex waits for the GIL.
  [[nodiscard]] bool isGil(Address futex) const { return futex - runtime_ < runtimeBytes_; }

 private:
  [[nodiscard]] Address firstState(CopiedMemory& memory, const void* interpreter) const;
  [[nodiscard]] bool isCollecting(CopiedMemory& memory, Address interpreter) const;

  const PythonLayout& layout_;
  int (*isInitialized_)();
  const void* (*mainInterpreter_)();
  const void* (*firstState_)(const void*);
  /// Only up to 3.11 does this give the holder of the GIL to any thread.
  const void* (*currentState_)();
  /// The struct _PyRuntime, in which the GIL lies.
  Address runtime_;
  std::size_t runtimeBytes_ = 0;
  /// Where the C library's struct of a thread has the system's id.
  int idInPthread_;
  /// Where the interpreter says that it collects garbage, or -1 until that has been found.
  mutable int collectingInInterpreter_ = -1;
};

}  // namespace warpline::injected
